#include "view/diff.hpp"

#include "analysis/kernel/identity.hpp"
#include "analysis/metrics/units.hpp"
#include "view/launch.hpp"
#include "view/wording.hpp"

namespace warpgauge {

std::vector<ChangedFigure> changed_figures(const KernelChange& change) {
  std::vector<ChangedFigure> figures;
  for (const auto& [cause, before, after] : change.account)
    figures.push_back({"Time: ", cause, format_time(before), format_time(after)});
  for (const auto& [metric, before, after] : change.metrics) {
    figures.push_back({metric->name.starts_with("stall.") ? "Stall: " : "", metric->title,
                       format_quantity(before, metric->unit), format_quantity(after, metric->unit), metric});
  }
  return figures;
}

std::vector<Strings> changed_lines(const KernelChange& change) {
  const auto cost = [&change](double amount) {
    return amount == 0 ? "0" : change.lines.are_times ? format_time(amount) : format_quantity(amount, "");
  };
  std::vector<Strings> rows;
  for (const auto& [source, is_removed, before, after] : change.lines.lines) {
    rows.push_back({line_name(std::string(source->file), source->line) + (is_removed ? " (before)" : ""), cost(before),
                    cost(after), std::string(trim(source->text))});
  }
  return rows;
}

const char* changed_lines_title(const KernelChange& change) {
  return change.lines.are_times ? "time by line, from PC samples" : "warp instructions by line";
}

std::string pair_name(const KernelChange& change) {
  const std::string& before = change.before->name->brief;
  const std::string& after = change.after->name->brief;
  const std::string variant = variant_label(*change.after);
  if (before != after) return concat(before, " -> ", after, variant);
  const std::string old_shape = format_shape(*change.before->launch);
  const std::string new_shape = format_shape(*change.after->launch);
  return (old_shape == new_shape ? before : concat(before, ' ', old_shape, " -> ", new_shape)) + variant;
}

const std::string& direction_name(const KernelChange& change) {
  return direction_names[static_cast<std::size_t>(change.direction)];
}

std::optional<double> speedup_of(const KernelChange& change) {
  if (change.direction == KernelChange::Direction::not_comparable || !change.before_ns || !change.after_ns)
    return std::nullopt;
  return *change.before_ns / *change.after_ns;
}

Strings launch_names(const std::vector<const LaunchReport*>& launches) {
  Strings names;
  for (const LaunchReport* launch : launches) names.push_back(concat(launch->name->brief, ' ', shape_text(*launch)));
  return names;
}

}  // namespace warpgauge
