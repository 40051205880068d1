#include "view/text/csv.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "view/numbers.hpp"
#include "view/program/launches.hpp"
#include "view/program/ranking.hpp"

namespace warpgauge {
namespace {

// A spreadsheet would run a text that starts like a formula, so such a text gets an apostrophe in front.
std::string csv_cell(std::string_view text) {
  const std::string_view start = trim(text);
  const bool formula = !start.empty() && contains(std::string_view("=+-@"), start[0]) && !parse_number(text);
  return concat('"', formula ? "'" : "", replace_all(printable(text), "\"", "\"\""), '"');
}

std::string cells(const Strings& texts) {
  std::string line;
  for (const auto& text : texts) line += (line.empty() ? "" : ",") + csv_cell(text);
  return line;
}

const Strings launch_columns{"ID",     "Process ID", "Process Name", "Host Name", "Kernel Name", "Context",
                             "Stream", "Block Size", "Grid Size",    "Device",    "CC"};

std::string launch_cells(const LaunchReport& launch) {
  const Launch& raw = *launch.launch;
  const auto size = [](const Dim3& d) { return concat('(', d[0], ", ", d[1], ", ", d[2], ')'); };
  return cells({concat(launch.id), concat(raw.process), raw.process_name, raw.host, launch.name->demangled,
                concat(raw.context), concat(raw.stream), size(raw.block), size(raw.grid),
                concat(launch.device->ordinal), launch.device->compute_capability});
}

std::string value_text(const Value& value) { return value.present() ? number_text(value.number) : "n/a"; }

std::string render_raw(const Report& report) {
  std::map<std::string, std::optional<MetricId>> columns;
  std::set<const Strings*> seen;
  for (const Launch& launch : report.capture.launches) {
    if (!seen.insert(launch.counters.names.get()).second) continue;
    for (const auto& name : *launch.counters.names) columns[name] = report.catalog.find_metric(name);
  }
  for (const MetricId id : report.listed) columns[report.catalog.metrics[id].name] = id;

  Strings names = launch_columns;
  Strings units(names.size());
  for (const auto& [name, id] : columns) {
    names.push_back(name);
    units.push_back(id ? report.catalog.metrics[*id].unit : "");
  }
  std::string text = concat(cells(names), '\n', cells(units), '\n');
  for (const LaunchReport& launch : report.launches) {
    text += launch_cells(launch);
    for (const auto& [name, id] : columns) {
      const auto counter = launch.launch->counters.find(name);
      text += concat(",\"",
                     id ? value_text(launch.metrics->value(*id))
                        : (counter && std::isfinite(*counter) ? number_text(*counter) : "n/a"),
                     '"');
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string render_csv(const Report& report, bool raw) {
  if (raw) return render_raw(report);
  std::vector<std::pair<MetricId, std::string>> rows;
  const auto add = [&](const std::string& section, const MetricIds& ids) {
    for (const MetricId id : ids)
      rows.emplace_back(id, cells({section, report.catalog.metrics[id].name, report.catalog.metrics[id].unit}));
  };
  for (const Section* section : report.contents.sections) {
    for (const auto& group : section->groups) add(section->id, group.metrics);
  }
  add("Command line profiler metrics", report.contents.metrics);

  std::string text =
      concat(cells(launch_columns), ',', cells({"Section Name", "Metric Name", "Metric Unit", "Metric Value"}), '\n');
  for (const LaunchReport& launch : report.launches) {
    const std::string start = launch_cells(launch);
    for (const auto& [id, metric] : rows)
      text += concat(start, ',', metric, ",\"", value_text(launch.metrics->value(id)), "\"\n");
  }
  return text;
}

std::string render_launches_csv(const TimelineSummary& timeline) {
  std::vector<Strings> rows{
      {"Kind", "Name", "Calls", "Total (ns)", "Share", "Average (ns)", "Minimum (ns)", "Maximum (ns)"}};
  for (const auto* list : {&timeline.kernels, &timeline.copies}) {
    for (const auto& row : *list) {
      rows.push_back({list == &timeline.kernels ? "kernel" : "copy", KernelName(row.name).demangled, concat(row.calls),
                      concat(row.total), concat(row.share), concat(average_ns(row)), concat(row.shortest),
                      concat(row.longest)});
    }
  }
  return render_rows_csv(rows);
}

std::string render_ranking_csv(const Ranking& ranking) {
  const auto digits = [](const nlohmann::json& number) { return number.is_null() ? "" : number.dump(); };
  std::vector<Strings> rows{{"Kind", "Name", "Calls", "Total (ns)", "Share", "Headroom", "Recoverable (ns)", "Cause",
                             "Operator", "Function", "File", "Line", "Launch", "Module"}};
  for (const RankedRow& row : ranking.rows) {
    const RankedRecord record(ranking, row);
    rows.push_back({record.kind, row.name, concat(row.calls), digits(optional_json(record.total)),
                    record.share ? digits(*record.share) : "", digits(optional_json(row.headroom)),
                    digits(optional_json(record.recoverable)), row.cause, record.operation, record.origin.function,
                    record.origin.file, record.origin.line > 0 ? concat(record.origin.line) : "",
                    row.launch != nullptr ? concat(row.launch->id) : "", record.origin.module});
  }
  return render_rows_csv(rows);
}

std::string render_rows_csv(const std::vector<Strings>& rows) {
  std::string text;
  for (const Strings& row : rows) text += cells(row) + '\n';
  return text;
}

}  // namespace warpgauge
