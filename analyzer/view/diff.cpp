#include "view/diff.hpp"

#include <nlohmann/json.hpp>

#include "analysis/kernel/identity.hpp"
#include "analysis/metrics/units.hpp"
#include "view/json/json.hpp"
#include "view/text/text.hpp"

namespace warpgauge {

std::string pair_name(const KernelChange& change) {
  const std::string& before = change.before->name->brief;
  const std::string& after = change.after->name->brief;
  const std::string variant = variant_label(*change.after);
  if (before != after) return concat(before, " -> ", after, variant);
  const std::string old_shape = format_shape(*change.before->launch);
  const std::string new_shape = format_shape(*change.after->launch);
  return (old_shape == new_shape ? before : concat(before, ' ', old_shape, " -> ", new_shape)) + variant;
}

std::string change_text(std::optional<double> before, std::optional<double> after, std::string_view unit) {
  return concat(before ? format_quantity(*before, unit) : "n/a", " -> ", after ? format_quantity(*after, unit) : "n/a");
}

Strings names_of(const std::vector<const LaunchReport*>& launches) {
  Strings names;
  for (const LaunchReport* launch : launches)
    names.push_back(concat(launch->name->brief, ' ', format_shape(*launch->launch), variant_label(*launch)));
  return names;
}

std::string render_diff_text(const RunComparison& comparison, Style style) {
  using Direction = KernelChange::Direction;
  Terminal terminal(style);
  terminal.paragraph(0, comparison.before_name, {"before: ", Tone::bold});
  terminal.paragraph(0, comparison.after_name, {"after:  ", Tone::bold});
  terminal.line();
  std::vector<Terminal::Row> rows{Terminal::header({"kernel", "before", "after", "change"})};
  const auto time = [](std::optional<double> ns) { return ns ? format_quantity(*ns, "ns") : "n/a"; };
  for (const KernelChange& change : comparison.changes) {
    const Tone tone = change.direction == Direction::faster
                          ? Tone::good
                          : (change.direction == Direction::slower ? Tone::error : Tone::dim);
    rows.push_back({pair_name(change), time(change.before_ns), time(change.after_ns), {change.summary, tone}});
  }
  if (!comparison.changes.empty()) terminal.table(0, "Lrrl", rows);
  for (const KernelChange& change : comparison.changes) {
    if (change.account.empty() && change.metrics.empty() && change.fixed.empty() && change.introduced.empty()) continue;
    terminal.line();
    terminal.paragraph(0, change.summary, {pair_name(change) + ": ", Tone::bold});
    if (change.before->verdict != change.after->verdict)
      terminal.paragraph(2, concat(change.before->verdict, " -> ", change.after->verdict));
    rows.clear();
    for (const auto& [cause, before, after] : change.account)
      rows.push_back({"Time: " + cause, time(before), "->", time(after)});
    for (const auto& [metric, before, after] : change.metrics) {
      rows.push_back({(metric->name.starts_with("stall.") ? "Stall: " : "") + metric->title,
                      format_quantity(before, metric->unit), "->", format_quantity(after, metric->unit)});
    }
    terminal.table(2, "Lrlr", rows);
    for (const Finding* finding : change.fixed)
      terminal.paragraph(2, concat(finding->rule->title, " [", finding->rule->id, "]"), {"fixed: ", Tone::good});
    if (!change.introduced.empty()) terminal.paragraph(2, {"introduced:", Tone::error});
    for (const Finding* finding : change.introduced) print_finding(terminal, *finding);
  }
  for (const auto& [label, launches] :
       {std::pair{"only before: ", &comparison.only_before}, std::pair{"only after: ", &comparison.only_after}}) {
    if (launches->empty()) continue;
    terminal.line();
    terminal.paragraph(0, join(names_of(*launches), ", "), {label, Tone::bold});
  }
  return terminal.take();
}

nlohmann::json account_change_json(const KernelChange& change) {
  nlohmann::json parts = nlohmann::json::array();
  for (const auto& [cause, before, after] : change.account)
    parts.push_back({{"cause", cause}, {"before_ns", before}, {"after_ns", after}});
  return parts;
}

std::string render_diff_json(const RunComparison& comparison) {
  using Json = nlohmann::json;
  const auto side = [](const LaunchReport& launch, std::optional<double> ns) -> Json {
    return {{"id", launch.id},
            {"kernel", launch.name->function},
            {"name", launch.name->brief},
            {"verdict", launch.verdict},
            {"identity", kernel_identity(launch)},
            {"duration_ns", ns ? number_json(*ns) : Json()}};
  };
  Json json{{"schema", 1},
            {"before", run_json(comparison.before)},
            {"after", run_json(comparison.after)},
            {"kernels", Json::array()},
            {"only_before", names_of(comparison.only_before)},
            {"only_after", names_of(comparison.only_after)}};
  json["before"]["name"] = comparison.before_name;
  json["after"]["name"] = comparison.after_name;
  for (const KernelChange& change : comparison.changes) {
    const bool compared =
        change.direction != KernelChange::Direction::not_comparable && change.before_ns && change.after_ns;
    Json& entry =
        json["kernels"].emplace_back(Json{{"before", side(*change.before, change.before_ns)},
                                          {"after", side(*change.after, change.after_ns)},
                                          {"change", direction_names[static_cast<std::size_t>(change.direction)]},
                                          {"speedup", compared ? Json(*change.before_ns / *change.after_ns) : Json()},
                                          {"summary", change.summary},
                                          {"time_account", account_change_json(change)},
                                          {"metrics", Json::array()},
                                          {"fixed", Json::array()},
                                          {"introduced", Json::array()}});
    for (const auto& [metric, before, after] : change.metrics) {
      entry["metrics"].push_back(
          {{"name", metric->name}, {"before", number_json(before)}, {"after", number_json(after)}});
    }
    for (const Finding* finding : change.fixed)
      entry["fixed"].push_back(finding_json(*finding, *change.before, comparison.before.catalog));
    for (const Finding* finding : change.introduced)
      entry["introduced"].push_back(finding_json(*finding, *change.after, comparison.after.catalog));
  }
  return json_text(json);
}

}  // namespace warpgauge
