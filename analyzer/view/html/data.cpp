#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <unordered_map>

#include "analysis/compare/ranking.hpp"
#include "analysis/kernel/explain.hpp"
#include "analysis/kernel/identity.hpp"
#include "analysis/metrics/units.hpp"
#include "sass/instruction.hpp"
#include "view/html/html.hpp"
#include "view/json/json.hpp"

namespace warpgauge {
namespace {

using Json = nlohmann::json;

// Counts keep every digit; the page shows no more than a few of anything else.
Json short_number(double number) {
  if (number == std::floor(number)) return number_json(number);
  return number_json(parse_number(fmt::format("{:.7g}", number)).value_or(number));
}

Json short_number(const std::optional<double>& number) { return number ? short_number(*number) : Json(); }

// Keeps one of each item, for launches to refer to.
class Pool {
 public:
  std::size_t add(Json item) {
    const auto [entry, fresh] = indices_.try_emplace(json_text(item, -1), items.size());
    if (fresh) items.push_back(std::move(item));
    return entry->second;
  }

  Json items = Json::array();

 private:
  std::unordered_map<std::string, std::size_t> indices_;
};

Json metric_names(const Catalog& catalog, const MetricIds& ids) {
  Json list = Json::array();
  for (const MetricId id : ids) list.push_back(catalog.metrics[id].name);
  return list;
}

Json roofline_json(const LaunchReport& launch) {
  Json points = Json::array();
  for (const RooflinePoint& point : launch.roofline) {
    points.push_back({{"precision", point.precision},
                      {"title", point.title},
                      {"rate", short_number(point.rate)},
                      {"roof", short_number(point.roof)},
                      {"ridge", short_number(point.ridge)},
                      {"dram", short_number(point.dram_intensity)},
                      {"l2", short_number(point.l2_intensity)},
                      {"l1", short_number(point.l1_intensity)},
                      {"share", short_number(point.share_of_limit)}});
  }
  return points;
}

// The occupancy as one of a block's needs varies. Of a flat stretch, only the ends are kept.
Json occupancy_curve(const OccupancyModel& sm, BlockNeeds needs, double BlockNeeds::*varied, double step, double most) {
  constexpr double most_steps = 4096;
  Json curve{{"here", {needs.*varied, short_number(sm.occupancy(needs))}}, {"points", Json::array()}};
  const auto at = [&](int index) {
    needs.*varied = index * step;
    return sm.occupancy(needs);
  };
  const int first = varied == &BlockNeeds::shared_bytes ? 0 : 1;
  const auto last = static_cast<int>(std::min(most / step, most_steps));
  for (int i = first; i <= last; ++i) {
    if (i == first || i == last || at(i) != at(i - 1) || at(i) != at(i + 1))
      curve["points"].push_back({number_json(i * step), short_number(at(i))});
  }
  return curve;
}

class PageData {
 public:
  explicit PageData(const Report& report) : report_(report) {
    texts_.add("");
    std::set<MetricId> shown(report.contents.metrics.begin(), report.contents.metrics.end());
    for (const auto& [role, id] : report.catalog.roles) {
      const std::string& name = report.catalog.metrics[id].name;
      if (!name.starts_with("program") && !name.starts_with("sampl"))
        shown.insert(id);  // those have no value for a launch
    }
    for (const Section* section : report.contents.sections) {
      for (const auto& group : section->groups) shown.insert(group.metrics.begin(), group.metrics.end());
    }
    for (const LaunchReport& launch : report.launches) {
      for (const Finding& finding : launch.findings) {
        for (const MetricId id : finding.rule->when.slots()) shown.insert(id);
      }
    }
    // A formula is shown with the values of its inputs.
    metrics_ = shown;
    for (const MetricId id : shown) {
      for (const MetricId input : report.catalog.metrics[id].inputs()) metrics_.insert(input);
    }
  }

  Json take() {
    Json json = run_json(report_);
    Json& launches = json["launches"] = Json::array();
    for (const LaunchReport& launch : report_.launches) launches.push_back(launch_data(launch));
    for (const MetricId id : metrics_)
      json["metrics"].push_back(html_metric_data(report_.catalog, report_.catalog.metrics[id]));
    json["sections"] = sections();
    json["asked"] = metric_names(report_.catalog, report_.contents.metrics);
    json["judged"] = report_.contents.wants_verdict();
    for (const auto& [role, id] : report_.catalog.roles) json["roles"][role] = report_.catalog.metrics[id].name;
    json["rules"] = Json::object();
    for (const Rule& rule : report_.catalog.rules)
      json["rules"][rule.id] = {{"doc", rule.doc}, {"caveat", rule.caveat}, {"when", rule.when.text()}};
    json["files"] = Json::array();
    for (const Json& path : files_.items) {
      const auto text = report_.capture.sources.find(path.get<std::string>());
      json["files"].push_back(
          {{"path", path}, {"lines", text != report_.capture.sources.end() ? text->second : Lines()}});
    }
    json["texts"] = std::move(texts_.items);
    json["names"] = std::move(names_.items);
    json["gaps"] = std::move(gaps_.items);
    json["curves"] = std::move(curves_.items);
    json["listings"] = std::move(listings_.items);
    json["profiles"] = std::move(profiles_.items);
    return json;
  }

 private:
  [[nodiscard]] Json sections() const {
    const Strings shows{"table", "bars", "roofline", "hot_lines"};
    Json all = Json::array();
    for (const Section* section : report_.contents.sections) {
      Json groups = Json::array();
      for (const Section::Group& group : section->groups) {
        groups.push_back({{"title", group.title},
                          {"show", shows[static_cast<std::size_t>(group.show)]},
                          {"sorted", group.sorted},
                          {"hide_zero", group.hide_zero},
                          {"metrics", metric_names(report_.catalog, group.metrics)}});
      }
      all.push_back({{"id", section->id}, {"title", section->title}, {"doc", section->doc}, {"groups", groups}});
    }
    return all;
  }

  void add_values(Json& json, const LaunchReport& launch) {
    Json& values = json["values"] = Json::array();
    Json& labels = json["labels"] = Json::object();
    for (const MetricId id : metrics_) {
      const Value& value = launch.metrics->value(id);
      if (const std::string label = launch.metrics->label(id); !label.empty())
        labels[std::to_string(values.size())] = label;
      if (value.present()) {
        values.push_back(short_number(value.number));
        continue;
      }
      const auto [gap, fresh] = gap_of_.try_emplace({value.absence, value.reason});
      if (fresh) {
        gap->second = gaps_.add({{"reason", value.reason},
                                 {"on_chip", value.absence != Absence::not_on_chip},
                                 {"applies", !value.does_not_apply()}});
      }
      values.push_back(Json::array({gap->second}));
    }
  }

  Json curves(const LaunchReport& launch) {
    constexpr double most_registers = 255;
    const auto sm = OccupancyModel::of(*launch.device);
    const auto needs = needs_of(*launch.launch);
    if (!sm || !needs) return nullptr;
    const auto [entry, fresh] =
        curves_of_.try_emplace({launch.device, needs->threads, needs->registers_per_thread, needs->shared_bytes});
    if (!fresh) return entry->second;
    return entry->second = curves_.add(
               {{"registers", occupancy_curve(*sm, *needs, &BlockNeeds::registers_per_thread, 1, most_registers)},
                {"shared",
                 occupancy_curve(*sm, *needs, &BlockNeeds::shared_bytes, sm->shared_granule, sm->max_block_shared)},
                {"threads", occupancy_curve(*sm, *needs, &BlockNeeds::threads, sm->warp_size, sm->max_block_threads)}});
  }

  std::size_t listing(const Listing& code) {
    const auto [entry, fresh] = listing_of_.try_emplace(&code);
    if (!fresh) return entry->second;
    Json rows = Json::array();
    const FunctionCode* previous = nullptr;
    for (const Listing::Row& row : code.rows) {
      const Instruction& instruction = *row.instruction;
      Json json{
          {"offset", instruction.offset}, {"text", instruction.text}, {"control", Control(instruction.control).text()}};
      if (!instruction.label.empty()) json["label"] = instruction.label;
      if (std::exchange(previous, row.function) != row.function) json["function"] = row.function->name;
      if (row.place) json["place"] = {files_.add(row.function->files[row.place->file]), row.place->line};
      rows.push_back(std::move(json));
    }
    return entry->second = listings_.add(std::move(rows));
  }

  // A list without its trailing zeros, because this is most of a large report. Text 0 is the empty one.
  Json packed(const SourceProfile& source, const Activity& activity, const SourceProfile::Blame& cause = {}) {
    constexpr double heat_steps = 1e6;
    Json list = Json::array({number_json(std::round(source.heat(activity) * heat_steps) / heat_steps),
                             number_json(activity.executed), text_index(activity.main_stall()),
                             number_json(activity.excess_sectors), number_json(activity.excess_wavefronts),
                             text_index(cause.text), cause.producer});
    while (!list.empty() && list.back() == 0) list.erase(list.size() - 1);
    return list;
  }

  std::size_t text_index(const std::string& text) { return text.empty() ? 0 : texts_.add(text); }

  std::size_t profile(const SourceProfile& source) {
    const auto [entry, fresh] = profile_of_.try_emplace(&source);
    if (!fresh) return entry->second;
    Json rows = Json::array();
    for (const auto& [row, activity] : source.active_rows) {
      const auto cause = activity.samples > 0 ? source.blame(row, activity.main_stall()) : std::nullopt;
      rows.push_back(Json::array({row, packed(source, activity, cause.value_or(SourceProfile::Blame()))}));
    }
    Json lines = Json::array();
    for (const auto& [index, activity] : source.active_lines) {
      const Listing::Line& line = source.code->lines[index];
      lines.push_back({{"place", {files_.add(line.file), line.line}}, {"activity", packed(source, activity)}});
    }
    return entry->second = profiles_.add({{"listing", listing(*source.code)},
                                          {"sampled", source.has_samples},
                                          {"counted", source.has_counts},
                                          {"hottest", source.hot_rows(1)},
                                          {"rows", std::move(rows)},
                                          {"lines", std::move(lines)}});
  }

  // As in the ranking, where there is one.
  std::string brief_name(const LaunchReport& launch) const {
    const auto found = short_names_.find(launch.name->mangled);
    return found != short_names_.end() ? found->second : launch.name->brief;
  }

  Json launch_data(const LaunchReport& launch) {
    const Launch& raw = *launch.launch;
    Json json{{"id", launch.id},
              {"name", names_.add({{"brief", brief_name(launch)}, {"full", launch.name->demangled}})},
              {"shape", format_shape(raw) + variant_label(launch)},
              {"skipped", raw.status == Status::skipped},
              {"counted", !raw.counters.numbers.empty()},
              {"problem", raw.problem()},
              {"passes", raw.passes},
              {"repeats", raw.repeats},
              {"evicted", raw.cache_control == "all"},
              {"replay_mode", raw.replay_mode},
              {"graph_node", raw.graph_node},
              {"rank", raw.rank},
              {"ranges", raw.nvtx_ranges},
              {"device", raw.device},
              {"verdict", launch.verdict},
              {"summary", launch.summary},
              {"time_account", time_account_json(launch)},
              {"floor_notes", launch.floor_notes},
              {"notes", launch.notes},
              {"findings", Json::array()},
              {"undecided", Json::object()},
              {"remarks", Json::array()},
              {"roofline", roofline_json(launch)},
              {"dram_roof", short_number(launch.dram_roof)},
              {"roofline_note", launch.roofline_note},
              {"curves", curves(launch)},
              {"profile", launch.source ? Json(profile(*launch.source)) : Json()}};
    for (const Finding& finding : launch.findings)
      json["findings"].push_back(finding_json(finding, launch, report_.catalog));
    for (const auto& [rule, reason, lacks] : launch.undecided) json["undecided"][rule->id] = reason;
    for (const Section* section : report_.contents.sections)
      json["remarks"].push_back(launch.metrics->remarks(section->remarks));
    add_values(json, launch);
    return json;
  }

  const Report& report_;
  std::map<std::string, std::string> short_names_ =
      opens_on_ranking(report_) ? kernel_names(report_) : std::map<std::string, std::string>();
  std::set<MetricId> metrics_;
  Pool texts_, names_, gaps_, curves_, files_, listings_, profiles_;
  std::map<std::pair<Absence, std::string_view>, std::size_t> gap_of_;
  std::map<std::tuple<const DeviceInfo*, double, double, double>, std::size_t> curves_of_;
  std::map<const Listing*, std::size_t> listing_of_;
  std::map<const SourceProfile*, std::size_t> profile_of_;
};

}  // namespace

Json html_metric_data(const Catalog& catalog, const Metric& metric) {
  return {{"name", metric.name},
          {"title", metric.title},
          {"doc", metric.doc},
          {"caveat", metric.caveat},
          {"unit", metric.unit},
          {"formulas", formula_texts(catalog, metric)},
          {"inputs", metric_names(catalog, metric.inputs())}};
}

Json html_report_data(const Report& report) { return PageData(report).take(); }

}  // namespace warpgauge
