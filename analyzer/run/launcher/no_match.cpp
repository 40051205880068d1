#include "base/pattern.hpp"
#include "run/launcher/profiler.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t most_listed = 40;

const char* words_for(message::PassedOver reason) {
  using enum message::PassedOver;
  switch (reason) {
    case in_excluded_range: return "inside an --nvtx-exclude range";
    case on_other_device: return "on other --devices";
    case profiler_stopped: return "outside cudaProfilerStart and cudaProfilerStop, or before the --delay";
    case outside_included_ranges:
      return "outside the --nvtx-include ranges (a thread that has ranges of its own open is judged by those alone)";
    case outside_saved_ranges: return "outside the chosen NVTX ranges";
    case outside_saved_ranges_or_devices: return "outside the chosen ranges or devices";
    case skipped_by_count: return "skipped by -s";
  }
  return "";
}

std::string other_base_hint(const RunResult& run, const Selection& selection) {
  for (const auto& [base, word] :
       {std::pair{NameBase::function, "function"}, std::pair{NameBase::demangled, "demangled"},
        std::pair{NameBase::mangled, "mangled"}}) {
    for (const auto& source : base == selection.name_base ? Strings() : selection.include) {
      const Pattern pattern(source);
      for (const auto& mangled : run.kernels_seen) {
        const KernelName name(mangled);
        if (pattern.found_in(name.in(base)) && !pattern.found_in(name.in(selection.name_base))) {
          return concat("With --kernel-name-base ", word, ", '", source, "' would match ", name.brief, ".");
        }
      }
    }
  }
  return "";
}

std::string what_was_seen(const RunResult& run, const Selection& selection) {
  if (run.processes.empty()) return "The program never used CUDA.";
  if (run.kernels_seen.empty()) return "The program launched no kernel.";
  const auto has_launches = [](const ProcessRecord& process) { return !process.tally.passed_over.empty(); };
  if (selection.has_window() && !selection.uses_ranges() &&
      std::any_of(run.processes.begin(), run.processes.end(), has_launches))
    return "The program launched no such kernel in the window of --delay and --duration.";

  if (const std::string reasons = launches_passed_over(run); !reasons.empty()) {
    Strings ranges;
    for (const ProcessRecord& process : run.processes) append(ranges, process.tally.nvtx_ranges);
    const std::string seen =
        ranges.empty() ? " The program opened no NVTX range." : concat(" NVTX ranges seen: ", join(ranges, ", "), ".");
    return concat("No launch matched: ", reasons, ".", selection.nvtx_include.empty() ? "" : seen);
  }

  std::set<std::string> distinct;
  for (const auto& mangled : run.kernels_seen) distinct.insert(KernelName(mangled).function);
  Strings names(distinct.begin(), distinct.end());
  if (names.size() > most_listed) {
    names.resize(most_listed);
    names.push_back(concat("and ", distinct.size() - most_listed, " more ('warpgauge launches' lists all)"));
  }
  return concat("No kernel matched. Kernels seen: ", join(names, ", "), ".");
}

}  // namespace

std::string launches_passed_over(const RunResult& run) {
  std::map<message::PassedOver, std::uint64_t> counts;
  for (const ProcessRecord& process : run.processes) {
    for (const auto& [reason, count] : process.tally.passed_over) counts[reason] += count;
  }
  Strings reasons;
  reasons.reserve(counts.size());
  for (const auto& [reason, count] : counts)
    reasons.push_back(concat(counted(count, "launch"), ' ', words_for(reason)));
  return join(reasons, "; ");
}

Problem explain_no_match(const RunResult& run, const Selection& selection) {
  return {ProblemCode::no_match, what_was_seen(run, selection), other_base_hint(run, selection)};
}

}  // namespace warpgauge
