#include "analysis/compare/line_changes.hpp"

#include <cmath>

namespace warpgauge {

LineChanges::LineChanges(const SourceProfile& before, double before_ns, const SourceProfile& after, double after_ns)
    : are_times(before.has_samples && after.has_samples) {
  constexpr std::size_t most_lines = 6;
  constexpr double least_share = 0.03;  // of the cost of the costlier launch
  if (!are_times && !(before.has_counts && after.has_counts)) return;
  if (before.active_lines.empty() || after.active_lines.empty()) return;

  std::map<std::string, Line> by_text;
  const auto add = [&](const SourceProfile& side, double ns, double Line::*cost) {
    for (const auto& [index, activity] : side.active_lines) {
      const Listing::Line& source = side.code->lines[index];
      Line& line =
          by_text[source.text.empty() ? concat(source.file, ':', source.line) : std::string(trim(source.text))];
      if (line.source == nullptr) line = {&source, cost == &Line::before};
      line.*cost += are_times ? side.heat(activity) * ns : activity.executed;
    }
  };
  add(after, after_ns, &Line::after);
  add(before, before_ns, &Line::before);

  const double whole =
      are_times ? std::max(before_ns, after_ns) : std::max(before.total.executed, after.total.executed);
  const auto size = [](const Line& line) { return std::abs(line.after - line.before); };
  for (const auto& [text, line] : by_text) {
    if (size(line) > least_share * whole) lines.push_back(line);
  }
  std::stable_sort(lines.begin(), lines.end(), [&size](const Line& a, const Line& b) { return size(a) > size(b); });
  if (lines.size() > most_lines) lines.resize(most_lines);
}

}  // namespace warpgauge
