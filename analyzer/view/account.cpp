#include "view/account.hpp"

#include <fmt/core.h>

#include <span>

#include "analysis/metrics/units.hpp"
#include "view/wording.hpp"

namespace warpgauge {
namespace {

constexpr double smallest_part_shown = 0.005;

std::string blamed_lines(const std::optional<Location>& place) {
  if (!place || place->file.empty()) return "";
  Strings lines{line_name(place->file, place->line)};
  for (const auto& peer : place->peers)
    lines.push_back(peer.file == place->file ? concat(peer.line) : line_name(peer.file, peer.line));
  return join(lines, ", ");
}

}  // namespace

AccountView::AccountView(const Report& report, const LaunchReport& launch)
    : duration(launch.metrics->value(report.role("duration")).number),
      headroom(launch.metrics->value(report.role("headroom")).number) {
  for (std::size_t i = 0; i < launch.time_account.size(); ++i) {
    const TimePart& part = launch.time_account[i];
    if (i > 0 && part.ns + part.overlap < smallest_part_shown * duration) continue;
    Part& shown = parts.emplace_back(Part{&part, i, part.ns / duration, "", blamed_lines(part.location)});
    const bool is_hidden = part.ns < smallest_part_shown * duration && i > 0;
    shown.text = concat(part.is_upper_bound ? "at most " : "", format_time(is_hidden ? part.overlap : part.ns), ' ',
                        part.cause, is_hidden ? " within those" : "");
    if (part.rule != nullptr) shown.remark = basis_name(part.basis);
    if (!is_hidden && part.overlap >= smallest_part_shown * duration)
      shown.remark += concat(", and ", format_time(part.overlap), " more that overlap");
  }
}

std::string AccountView::opening(const std::string& ratio) const {
  if (parts.size() == 1) return format_time(duration) + ", which is its floor";
  return concat(format_time(duration), " against a floor of about ", format_time(parts.front().whole->ns), " (", ratio,
                " headroom)");
}

std::string AccountView::sentence() const {
  Strings causes;
  for (const Part& part : std::span(parts).subspan(1)) {
    const std::string aside = concat(part.lines, part.lines.empty() ? "" : "; ", part.remark);
    causes.push_back(aside.empty() ? part.text : concat(part.text, " (", aside, ')'));
  }
  return concat(opening(fmt::format("{:.1f}x", headroom)), causes.empty() ? "" : ": ", join(causes, ", "), '.');
}

}  // namespace warpgauge
