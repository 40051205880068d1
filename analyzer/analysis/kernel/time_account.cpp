#include "analysis/kernel/time_account.hpp"

#include <set>

namespace warpgauge {
namespace {

// Less is an error of rounding.
constexpr double least_ns = 1;

bool share_instructions(const Experiment& one, const Experiment& other) {
  const std::set<std::uint32_t> offsets(one.offsets.begin(), one.offsets.end());
  return &one == &other ||
         std::any_of(other.offsets.begin(), other.offsets.end(), [&](auto at) { return offsets.contains(at); });
}

}  // namespace

double TimeAccount::own_part(double gain, const ExperimentResult& experiment) const {
  for (const auto& [earlier, part] : measured_parts_) gain -= share_instructions(*earlier, *experiment.raw) ? part : 0;
  return gain;
}

void TimeAccount::give_to(std::vector<Finding*> findings) {
  const auto turn = [](const Finding* f) { return std::tuple(f->severity == Severity::info, f->basis, -f->claim); };
  std::stable_sort(findings.begin(), findings.end(), [&](const auto* a, const auto* b) { return turn(a) < turn(b); });
  for (Finding* finding : findings) {
    double own = finding->experiment != nullptr ? own_part(finding->claim, *finding->experiment) : finding->claim;
    // A rule that only describes counts all instructions, also those that other rules have named.
    if (finding->basis == Basis::counted && finding->rule->severity == Severity::info) own -= counted_;
    if (own < least_ns) continue;
    finding->part = own > left_ - least_ns ? left_ : own;
    if (finding->experiment != nullptr) measured_parts_.emplace_back(finding->experiment->raw, finding->part);
    if (finding->basis == Basis::counted) counted_ += finding->part;
    left_ -= finding->part;
  }
}

std::vector<TimePart> TimeAccount::parts(const std::vector<Finding>& findings) const {
  std::vector<TimePart> all{{"floor", floor_}};
  for (const Finding& finding : findings) {
    const double hidden = std::min(finding.claim, gap_) - finding.part;
    const double overlap = finding.severity > Severity::info && hidden >= least_ns ? hidden : 0;
    if (finding.part + overlap > 0)
      all.push_back({finding.cause, finding.part, finding.rule, finding.location, finding.basis,
                     finding.is_upper_bound(), overlap});
  }
  all.push_back({"unexplained", left_});
  return all;
}

}  // namespace warpgauge
