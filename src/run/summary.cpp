#include "run/summary.hpp"

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "io/json.hpp"
#include "io/log.hpp"
#include "parallel/backend.hpp"

namespace karpos {
namespace {

constexpr int summary_format = 1;

Json to_json(const Result& result) {
  return std::visit(
      [](const auto& value) -> Json {
        if constexpr (std::is_same_v<decltype(value), const std::monostate&>) {
          return nullptr;
        } else {
          return value;
        }
      },
      result.value);
}

std::string readable(const Json& value) {
  if (value.is_array()) {
    std::vector<std::string> items(value.size());
    std::transform(value.begin(), value.end(), items.begin(), readable);
    return text('[', join(items, ", "), ']');
  }
  if (value.is_number_float()) return rounded_digits(value.get<double>(), 6);
  if (value.is_string()) return value.get<std::string>();
  return value.is_null() ? "not known" : value.dump();
}

void flatten(const Json& value, const std::string& path,
             std::vector<std::pair<std::string, std::string>>& leaves) {
  if (value.is_structured()) {
    for (const auto& item : value.items()) flatten(item.value(), child_path(path, item.key()), leaves);
  } else if (!value.is_null()) {
    leaves.emplace_back(path, value.is_string() ? value.get<std::string>() : value.dump());
  }
}

}  // namespace

void Summary::add_effort(const Summary& part) {
  work += part.work;
  seconds = {seconds.setup + part.seconds.setup, seconds.compute + part.seconds.compute,
             seconds.output + part.seconds.output};
  traffic.add(part.traffic);
  for (const auto& [label, kernel] : part.kernels) kernels[label].seconds += kernel.seconds;
}

void Summary::write(const Folder& folder) const {
  Json document{
      {"format", summary_format},
      {"version", KARPOS_VERSION},
      {"status", status},
      {"module", module->name},
      {"backend", Backend::name()},
      {"device", Backend::device()},
      {"ranks", ranks},
      {"threads", Backend::threads()},
      {"steps", steps},
      {"time", time},
      {"seconds", {{"setup", seconds.setup}, {"compute", seconds.compute}, {"output", seconds.output}}},
      {"kernel_seconds", Json::object()},
      {"throughput", {{"value", throughput()}, {"unit", module->work_unit + "/s"}}},
      {"results", Json::object()},
      {"warnings", warnings},
      {"physics", physics}};
  for (const auto& [label, kernel] : kernels) document["kernel_seconds"][label] = kernel.seconds;
  if (ranks > 1) {
    document["traffic"] = {{"messages", traffic.messages},
                           {"bytes", traffic.bytes},
                           {"reductions", traffic.reductions},
                           {"seconds", traffic.seconds}};
  }
  for (const Result& result : results) {
    document[Json::json_pointer("/results/" + join(split(result.name, '.'), "/"))] = to_json(result);
  }
  if (!checkpoint.empty()) document["checkpoint"] = checkpoint;
  if (!error.empty()) document["error"] = error;
  write_atomically(folder.summary(), json_text(document));
}

std::string Summary::machine() const {
  return text(Backend::name(), ", ", counted(ranks, "rank"), " x ", counted(Backend::threads(), "thread"),
              ", ", Backend::device());
}

std::vector<std::vector<std::string>> Summary::result_rows() const {
  std::vector<std::vector<std::string>> rows{{"Result", "Value"}};
  for (const Result& result : results) {
    const Json value = to_json(result);
    rows.push_back(
        {result.name, readable(value) + (result.unit.empty() || value.is_null() ? "" : ' ' + result.unit)});
  }
  return rows;
}

std::vector<std::vector<std::string>> Summary::timing_rows() const {
  return {{"Part", "Time"},
          {"set-up", readable_duration(seconds.setup)},
          {"compute", text(readable_duration(seconds.compute), " at ", rounded_digits(throughput(), 3), ' ',
                           module->work_unit, "/s")},
          {"output", readable_duration(seconds.output)}};
}

std::vector<std::vector<std::string>> Summary::kernel_rows() const {
  std::vector<std::vector<std::string>> rows{{"Kernel", "Share of compute"}};
  KernelTimes parts = kernels;
  if (ranks > 1) parts["waiting for other ranks"].seconds = traffic.seconds;
  for (const auto& [label, share] : largest_shares(parts, seconds.compute))
    rows.push_back({label, percent(share)});
  return rows;
}

void Summary::announce(const Folder& folder) const {
  const auto answers = result_rows(), timings = timing_rows(), shares = kernel_rows();
  for (const auto& row : std::span(answers).subspan(1)) log::info(text(row[0], " = ", row[1]));
  const auto in_a_line = [](const std::vector<std::vector<std::string>>& rows, std::size_t most) {
    std::vector<std::string> parts;
    for (const auto& row : std::span(rows).subspan(1, std::min(most, rows.size() - 1)))
      parts.push_back(join(row, " "));
    return join(parts, ", ");
  };
  if (shares.size() > 1) log::info("compute: " + in_a_line(shares, 4));
  log::info(text(status, ": ", in_a_line(timings, timings.size())));
  log::info("report: " + std::filesystem::absolute(folder.report()).string());
}

std::optional<StoredSummary> StoredSummary::read(const Folder& folder, const Communicator& ranks) {
  const std::string content = ranks.from_root([&] { return text(std::ifstream(folder.summary()).rdbuf()); });
  try {
    const Json document = Json::parse(content);
    StoredSummary stored{.status = document.at("status"),
                         .checkpoint = document.value("checkpoint", ""),
                         .physics = document.at("physics"),
                         .steps = document.at("steps"),
                         .time = document.at("time")};
    flatten(document.at("results"), "", stored.results);
    return stored;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace karpos
