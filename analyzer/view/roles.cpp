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
    parts.push_back({wait.share, format_quantity(wait.share, "share"), wait_text(wait.kind), code.call_text(wait.row),
                     wait, "wait-" + wait_id(wait.kind)});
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

RolesView::Role tensor_cores_view(double busy, const std::array<double, 3>& idle) {
  RolesView::Role view{"tensor cores"};
  const auto add = [&view](double share, const char* name, const char* kind) {
    view.parts.push_back({share, format_quantity(share, "share"), name, "", std::nullopt, kind});
  };
  add(busy, "busy", "at-work");
  add(idle[0], "idle in the prologue, at most", "idle-prologue");
  add(idle[1], "idle in the main loop, at least", "idle-main-loop");
  add(idle[2], "idle in the epilogue, at most", "idle-epilogue");
  return view;
}

}  // namespace

RolesView::RolesView(const Report& report, const LaunchReport& launch) {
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
  if (roles.size() > 1) remark += " Such a kernel hides latency with its stages, so a low occupancy is no flaw.";
  const Value& busy = launch.metrics->value(report.role("tensor_busy"));
  if (const auto idle = tensor_idle_by_phase(profiles, busy)) roles.push_back(tensor_cores_view(busy.number, *idle));
}

}  // namespace warpgauge
