#include "run/bench_report.hpp"

#include "base/text.hpp"
#include "config/source.hpp"
#include "io/json.hpp"

namespace karpos {
namespace {

constexpr int bench_format = 1;
constexpr std::size_t largest_report_bytes = 10'000'000;

Json if_known(double value) { return value > 0 ? Json(value) : Json(); }

double or_zero(const Json& parent, const char* key) {
  return parent.contains(key) && !parent[key].is_null() ? parent[key].get<double>() : 0;
}

BenchReport::Case case_of(const Json& item, double copy_bandwidth) {
  BenchReport::Case read{.module = item.at("module"),
                         .name = item.at("case"),
                         .unit = item.at("unit"),
                         .rate = item.at("rate"),
                         .spread = or_zero(item, "spread"),
                         .is_double = item.value("double", true),
                         .flops_per_work = or_zero(item, "flops_per_work"),
                         .tolerance = or_zero(item, "tolerance")};
  if (!(read.rate > 0)) throw input_error(text("the rate of '", read.title(), "' is not above 0"));
  read.bytes_per_work = or_zero(item, "share_of_copy") * copy_bandwidth / read.rate;
  if (!item.at("check").is_null()) read.check = item["check"].get<double>();
  read.check_steps = item.value("check_steps", std::int64_t{-1});
  return read;
}

}  // namespace

double BenchReport::share_of_peak(const Case& timed) const {
  const double peak = timed.is_double ? double_peak : single_peak;
  return peak > 0 ? timed.rate * timed.flops_per_work / peak : 0;
}

void BenchReport::write(const Path& file) const {
  Json report{{"format", bench_format},
              {"version", version},
              {"backend", backend},
              {"device", device},
              {"ranks", ranks},
              {"threads", threads},
              {"copy_bytes_per_second", copy_bandwidth},
              {"single_flops_per_second", single_peak},
              {"double_flops_per_second", double_peak},
              {"cases", Json::array()}};
  for (const Case& timed : cases) {
    Json kernels = Json::object(), kernel_rates = Json::object();
    for (const Kernel& kernel : timed.kernels) {
      kernels[kernel.label] = kernel.share;
      if (kernel.rate.bytes == 0) continue;
      kernel_rates[kernel.label] = {{"bytes_per_second", kernel.rate.bytes},
                                    {"flops_per_second", kernel.rate.double_flops + kernel.rate.single_flops},
                                    {"share_of_copy", share_of_copy(kernel)},
                                    {"share_of_peak", share_of_peak(kernel)}};
    }
    report["cases"].push_back({{"module", timed.module},
                               {"case", timed.name},
                               {"rate", timed.rate},
                               {"unit", timed.unit},
                               {"steps", timed.steps},
                               {"seconds", timed.seconds},
                               {"spread", timed.spread},
                               {"double", timed.is_double},
                               {"flops_per_work", if_known(timed.flops_per_work)},
                               {"share_of_copy", if_known(share_of_copy(timed))},
                               {"share_of_peak", if_known(share_of_peak(timed))},
                               {"check", timed.check ? Json(*timed.check) : Json()},
                               {"check_steps", timed.check_steps},
                               {"tolerance", timed.tolerance},
                               {"kernels", kernels},
                               {"kernel_rates", kernel_rates}});
    if (timed.setup_share) report["cases"].back()["setup_share"] = *timed.setup_share;
    if (timed.output_share) report["cases"].back()["output_share"] = *timed.output_share;
  }
  write_atomically(file, json_text(report));
}

BenchReport BenchReport::read(const Path& file) {
  const auto source = read_source(file, largest_report_bytes);
  const auto refusal = [&](std::string_view cause) {
    return input_error(text("'", file.string(), "' is not a report of 'karpos bench --json': ", cause));
  };
  try {
    constexpr int deepest = 8;
    const Json report =
        Json::parse(source->content, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
          if (depth > deepest) throw input_error("it is nested too deeply");
          return true;
        });
    if (!report.is_object()) throw input_error("it holds no 'format' and 'cases'");
    if (report.at("format") != bench_format) throw input_error(text("it has format ", report["format"]));
    BenchReport read{.version = report.at("version"),
                     .backend = report.at("backend"),
                     .device = report.at("device"),
                     .ranks = report.at("ranks"),
                     .threads = report.at("threads"),
                     .copy_bandwidth = report.at("copy_bytes_per_second"),
                     .single_peak = or_zero(report, "single_flops_per_second"),
                     .double_peak = or_zero(report, "double_flops_per_second")};
    if (!(read.copy_bandwidth > 0)) throw input_error("its copy bandwidth is not above 0");
    for (const Json& item : report.at("cases")) read.cases.push_back(case_of(item, read.copy_bandwidth));
    return read;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw refusal(cause.substr(cause.find(' ') + 1));  // past the library's code for it
  } catch (const Error& error) {
    throw refusal(error.cause());
  }
}

}  // namespace karpos
