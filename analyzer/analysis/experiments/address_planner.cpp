#include "analysis/experiments/address_planner.hpp"

#include "analysis/kernel/report.hpp"
#include "sass/cubin.hpp"
#include "sass/edit.hpp"
#include "sass/visits.hpp"

namespace warpgauge {
namespace {

const FunctionCode* kernel_to_probe(const LaunchReport& launch) {
  if (launch.launch->status == Status::skipped || launch.launch->is_closed() || !launch.source) return nullptr;
  const Listing& code = *launch.source->code;
  // A hook needs registers that a warp may have given up.
  const auto moves_registers = [](const Listing::Row& row) { return row.decoded.is("USETMAXREG"); };
  return std::any_of(code.rows.begin(), code.rows.end(), moves_registers) ? nullptr
                                                                          : code.function_named(launch.launch->mangled);
}

// Those with the most time come first, as long as they are quick to probe. One with a finding on its accesses may take
// longer.
std::vector<const LaunchReport*> launches_to_probe(const Report& report, AddressChoice choice) {
  constexpr std::size_t most_launches = 32;
  std::vector<const LaunchReport*> chosen;
  std::multimap<double, const LaunchReport*, std::greater<>> cheap;
  for (const LaunchReport& launch : report.launches) {
    if (kernel_to_probe(launch) == nullptr) continue;
    const auto value = [&](const char* role) { return launch.metrics->value(report.role(role)); };
    const bool has_finding = std::any_of(launch.findings.begin(), launch.findings.end(), [](const Finding& finding) {
      return finding.severity > Severity::info && !finding.rule->location.excess.empty();
    });
    if (choice == AddressChoice::all || launch.launch->without_counters) {
      chosen.push_back(&launch);
    } else if (const Value cost = value("probe_time");
               choice == AddressChoice::cheap_ones && report.is_worth_probing(launch) && cost.present() &&
               cost.number <= value(has_finding ? "longest_probe_of_a_finding" : "longest_probe").number) {
      cheap.emplace(value("duration").number * static_cast<double>(1 + launch.launch->repeats), &launch);
    }
  }
  for (const auto& [time, launch] : cheap) {
    if (chosen.size() < most_launches) chosen.push_back(launch);
  }
  return chosen;
}

}  // namespace

std::vector<AddressPlan> address_plans(const Catalog& catalog, const Contents& contents, const Capture& capture,
                                       AddressChoice choice, const std::string& library,
                                       const std::function<std::string_view(const std::string& module)>& cubin_of) {
  constexpr double most_timed_blocks = 8192;
  std::vector<AddressPlan> plans(capture.launches.size());
  const auto has_counters = [](const Launch& launch) { return !launch.without_counters; };
  if (choice == AddressChoice::without_counters &&
      std::all_of(capture.launches.begin(), capture.launches.end(), has_counters))
    return plans;
  const Report report(catalog, capture, contents);
  for (const LaunchReport* launch : launches_to_probe(report, choice)) {
    const FunctionCode& kernel = *kernel_to_probe(*launch);
    const std::span<const Decoded> code = launch->source->code->decoded(kernel);
    AddressPlan& plan = plans[launch->id] = {kernel.module, library};
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i].is("LDGSTS") && code[i].width == 16 && !code[i].has_modifier("BYPASS"))
        plan.cached_copies.push_back(kernel.instructions[i].offset);
    }
    const bool is_uneven = launch->metrics->value(report.role("is_uneven")).is_true();
    plan.times_blocks =
        volume(launch->launch->grid) <= most_timed_blocks && (is_uneven || launch->launch->without_counters);
    if (!launch->launch->without_counters || !launch->source->code->has_text) continue;
    const std::string_view bytes = Cubin(cubin_of(kernel.module)).functions.at(kernel.name).code;
    if (is_encoding_confirmed(kernel, code, bytes)) add_markers(plan, kernel, code, bytes);
  }
  return plans;
}

}  // namespace warpgauge
