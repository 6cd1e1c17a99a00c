#pragma once

#include <exception>
#include <stdexcept>
#include <string>

namespace karpos {

/// The program's exit statuses. Outside scripts rely on the numbers.
enum class Exit { done = 0, bad_input = 2, numerical_failure = 3, resource_failure = 4, stopped_early = 75 };

/// A failure that users are meant to read: where, what was found, and what to do next.
class Error : public std::runtime_error {
 public:
  Error(Exit status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Exit status() const { return status_; }

  /// The message without a leading "error: ", for use inside another.
  std::string cause() const {
    const std::string message = what();
    return message.starts_with("error: ") ? message.substr(message.find(' ') + 1) : message;
  }

 private:
  Exit status_;
};

inline Error input_error(const std::string& message) { return {Exit::bad_input, "error: " + message}; }

inline Error numerical_error(const std::string& message) {
  return {Exit::numerical_failure, "error: " + message};
}

/// Output could not be written, or memory ran out.
inline Error resource_error(const std::string& message) {
  return {Exit::resource_failure, "error: " + message};
}

/// Libraries throw their own types only when a file operation or an allocation fails.
inline Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) return resource_error("out of memory");
  return resource_error(exception.what());
}

}  // namespace karpos
