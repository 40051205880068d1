#include "view/roles.hpp"

#include <fmt/core.h>

#include "analysis/metrics/units.hpp"
#include "view/activity.hpp"

namespace warpgauge {
namespace {

constexpr double least_share_shown = 0.01;

std::string role_title(const RoleProfile& role) {
  Strings figures;
  if (role.warps)
    figures.push_back(fmt::format("{:.3g} warp{} of each block", *role.warps, role.warps == 1 ? "" : "s"));
  if (role.registers) figures.push_back(format_quantity(*role.registers, "register"));
  return concat(role.name, figures.empty() ? "" : ": ", join(figures, ", "));
}

std::vector<RolesView::Part> role_parts(const Listing& code, const RoleProfile& role) {
  std::vector<RolesView::Part> parts;
  double rest = 1;
  for (const RoleProfile::Waiting& wait : role.waits) {
    if (wait.share < least_share_shown) continue;
    parts.push_back(
        {wait.share, format_quantity(wait.share, "share"), wait_text(wait.kind), code.call_text(wait.row), wait});
    rest -= wait.share;
  }
  if (role.samples > 0 && rest >= least_share_shown)
    parts.push_back({rest, format_quantity(rest, "share"), "other instructions", "", std::nullopt});
  return parts;
}

std::string phases_text(const RoleProfile& role) {
  if (!role.phases) return "";
  const auto [before, inside, after] = *role.phases;
  return concat(format_quantity(before, "share"), " of that time is before the main loop, ",
                format_quantity(inside, "share"), " in it, and ", format_quantity(after, "share"), " after it.");
}

}  // namespace

RolesView::RolesView(const LaunchReport& launch) {
  if (!launch.source) return;
  const SourceProfile& source = *launch.source;
  std::vector<RoleProfile> profiles = role_profiles(source, *launch.launch);
  // The last is the code of no role, which matters only for its time.
  if (!profiles.empty() && profiles.back().samples <= least_share_shown * source.total.samples) profiles.pop_back();
  for (const RoleProfile& role : profiles)
    roles.push_back({role_title(role), role_parts(*source.code, role), phases_text(role)});
  remark =
      source.has_samples
          ? "Each share is of that role's own PC samples. A wait for data waits for the role that loads, and a wait "
            "for a free stage waits for the role that multiplies."
          : "--set full adds what each role waits for.";
  if (source.has_samples && roles.size() == 1) remark = "Each share is of the kernel's PC samples.";
}

}  // namespace warpgauge
