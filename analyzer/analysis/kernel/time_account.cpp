#include "analysis/kernel/time_account.hpp"

namespace warpgauge {
namespace {

// Less is an error of rounding.
constexpr double least_ns = 1;

}  // namespace

void TimeAccount::give_to(std::vector<Finding*> findings) {
  const auto turn = [](const Finding* f) { return std::tuple(f->severity == Severity::info, f->basis, -f->claim); };
  std::stable_sort(findings.begin(), findings.end(), [&](const auto* a, const auto* b) { return turn(a) < turn(b); });
  for (Finding* finding : findings) {
    if (finding->claim < least_ns) continue;
    finding->part = finding->claim > left_ - least_ns ? left_ : finding->claim;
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
  std::stable_sort(all.begin() + 1, all.end(), [](const auto& a, const auto& b) { return a.ns > b.ns; });
  all.push_back({"unexplained", left_});
  return all;
}

}  // namespace warpgauge
