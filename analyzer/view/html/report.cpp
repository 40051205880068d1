#include <cmath>
#include <set>

#include "analysis/kernel/explain.hpp"
#include "analysis/metrics/units.hpp"
#include "view/account.hpp"
#include "view/activity.hpp"
#include "view/experiments.hpp"
#include "view/html/accesses.hpp"
#include "view/html/code.hpp"
#include "view/html/html.hpp"
#include "view/html/page.hpp"
#include "view/launch.hpp"
#include "view/occupancy_curves.hpp"
#include "view/roles.hpp"
#include "view/sections.hpp"

namespace warpgauge {
namespace {

// Whole numbers keep every digit. Others are cut to a few more than the page shows.
Json short_number(double number) {
  return number == std::floor(number) ? number_json(number) : rounded_json(number, 7);
}

Json short_number(const std::optional<double>& number) { return number ? short_number(*number) : Json(); }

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
                      {"figures", roofline_figures(point)}});
  }
  return points;
}

Json curve_data(const OccupancyCurve& curve) {
  const auto point_data = [](const OccupancyCurve::Point& point) {
    return Json::array({number_json(point.first), short_number(point.second)});
  };
  Json json{{"here", point_data(curve.here)}, {"points", Json::array()}};
  for (const auto& point : curve.points) json["points"].push_back(point_data(point));
  return json;
}

Json account_data(const Report& report, const LaunchReport& launch) {
  if (launch.time_account.empty()) return nullptr;
  const AccountView account(report, launch);
  Json json{{"opening", account.opening(format_quantity(account.headroom, "x"))}};
  for (const AccountView::Part& part : account.parts) {
    const TimePart& whole = *part.whole;
    Json& entry = json["parts"].emplace_back(
        Json{{"text", part.remark.empty() ? part.text : concat(part.text, " (", part.remark, ')')},
             {"share", short_number(part.share)}});
    entry["kind"] = whole.rule != nullptr ? Json(part.index - 1) : Json(whole.cause);
    if (!part.lines.empty())
      entry["place"] = {
          {"lines", part.lines}, {"function", whole.location->function}, {"offset", whole.location->offset}};
  }
  return json;
}

Json roles_data(const Report& report, const LaunchReport& launch) {
  const RolesView view(report, launch);
  if (view.roles.empty()) return nullptr;
  Json json{{"remark", view.remark}};
  for (const RolesView::Role& role : view.roles) {
    Json parts = Json::array();
    for (const RolesView::Part& part : role.parts) {
      Json& entry = parts.emplace_back(Json{
          {"text", concat(part.amount, ' ', part.name)}, {"share", short_number(part.share)}, {"kind", part.kind}});
      if (!part.wait) continue;
      const Location place = launch.source->code->location_of(part.wait->row);
      entry["place"] = {{"lines", part.place}, {"function", place.function}, {"offset", place.offset}};
    }
    json["roles"].push_back({{"title", role.title}, {"parts", std::move(parts)}, {"phases", role.phases}});
  }
  return json;
}

class ReportData {
 public:
  explicit ReportData(const Report& report) : report_(report) {
    std::set<MetricId> shown(report.contents.metrics.begin(), report.contents.metrics.end());
    for (const auto& [role, id] : report.catalog.roles) {
      const std::string& name = report.catalog.metrics[id].name;
      // The metrics of the whole program and of sampled counters have no value for a launch.
      if (!name.starts_with("program") && !name.starts_with("sampl")) shown.insert(id);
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
    std::set<MetricId> all = shown;
    for (const MetricId id : shown) {
      for (const MetricId input : report.catalog.metrics[id].inputs()) all.insert(input);
    }
    metrics_.assign(all.begin(), all.end());
  }

  Json take() {
    Json json = run_json(report_);
    add_page_header(json, report_);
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
    code_.move_into(json, report_.capture);
    json["names"] = std::move(names_.items);
    json["reasons"] = std::move(reasons_.items);
    json["metric_lists"] = std::move(metric_lists_);
    json["curves"] = std::move(curves_.items);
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
      const auto [reason, fresh] = reason_of_.try_emplace(value.reason);
      if (fresh) reason->second = reasons_.add(value.reason);
      values.push_back(Json::array({reason->second}));
    }
  }

  Json curves(const LaunchReport& launch) {
    const auto sm = OccupancyModel::of(*launch.device);
    const auto needs = needs_of(*launch.launch);
    if (!sm || !needs) return nullptr;
    const auto [entry, fresh] =
        curves_of_.try_emplace({launch.device, needs->threads, needs->registers_per_thread, needs->shared_bytes});
    if (!fresh) return entry->second;
    const OccupancyCurves all(*sm, *needs);
    return entry->second = curves_.add({{"registers", curve_data(all.registers)},
                                        {"shared", curve_data(all.shared)},
                                        {"threads", curve_data(all.threads)}});
  }

  // For each group of the section, the index of the list of its metrics that the launch shows.
  Json shown_lists(const Section& section, const LaunchReport& launch) {
    Json indices = Json::array();
    for (const Section::Group& group : section.groups) {
      const auto [entry, fresh] = list_of_.try_emplace(shown_metrics(group, launch), metric_lists_.size());
      indices.push_back(entry->second);
      if (!fresh) continue;
      Json& positions = metric_lists_.emplace_back(Json::array());
      for (const MetricId id : entry->first)
        positions.push_back(std::lower_bound(metrics_.begin(), metrics_.end(), id) - metrics_.begin());
    }
    return indices;
  }

  // On a page with a ranking, a kernel has the name that it has there.
  std::string brief_name(const LaunchReport& launch) const {
    const auto found = short_names_.find(launch.name->mangled);
    return found != short_names_.end() ? found->second : launch.name->brief;
  }

  Json launch_data(const LaunchReport& launch) {
    Json json = launch_summary_json(report_, launch);
    json["name"] = names_.add({{"brief", brief_name(launch)}, {"full", launch.name->demangled}});
    json["counted"] = !launch.launch->counters.numbers.empty();
    json["conditions"] = conditions_of(report_, launch);
    json["account"] = account_data(report_, launch);
    json["warp_roles"] = roles_data(report_, launch);
    json["accesses"] = accesses_data(launch);
    json["block_times"] = blocks_data(launch);
    json["overlap"] = overlap_text(report_, launch);
    Json& experiments = json["experiments"] = Json::array();
    for (const auto& [result, title, duration, outcome] : experiment_rows(launch))
      experiments.push_back(
          {{"title", title}, {"one_line", result->raw->is_one_line}, {"duration", duration}, {"outcome", outcome}});
    json["undecided"] = undecided_text(launch);
    json["roofline"] = roofline_json(launch);
    json["dram_roof"] = short_number(launch.dram_roof);
    json["roofline_note"] = launch.roofline_note;
    json["curves"] = curves(launch);
    json["profile"] = launch.source ? Json(code_.profile(*launch.source)) : Json();
    Json& shown = json["shown"] = Json::array();
    Json& remarks = json["remarks"] = Json::array();
    for (const Section* section : report_.contents.sections) {
      shown.push_back(shown_lists(*section, launch));
      remarks.push_back(launch.metrics->remarks(section->remarks));
    }
    add_values(json, launch);
    return json;
  }

  const Report& report_;
  std::map<std::string, std::string> short_names_ =
      opens_on_ranking(report_) ? kernel_names(report_) : std::map<std::string, std::string>();
  MetricIds metrics_;  // ascending
  CodeData code_;
  Pool names_, reasons_, curves_;
  Json metric_lists_ = Json::array();
  std::map<MetricIds, std::size_t> list_of_;
  std::map<std::string_view, std::size_t> reason_of_;
  std::map<std::tuple<const DeviceInfo*, double, double, double>, std::size_t> curves_of_;
};

}  // namespace

Json html_metric_data(const Catalog& catalog, const Metric& metric) {
  return {{"name", metric.name},
          {"title", metric.title},
          {"doc", metric.doc},
          {"caveat", metric.caveat},
          {"unit", metric.unit},
          {"full_scale", optional_json(full_scale(metric))},
          {"formulas", formula_texts(catalog, metric)},
          {"inputs", metric_names(catalog, metric.inputs())}};
}

Json html_report_data(const Report& report) { return ReportData(report).take(); }

std::string render_html(const Report& report) {
  if (opens_on_ranking(report)) return render_ranking_html(Ranking(report));
  return html_page("report", {{"report", html_report_data(report)}});
}

}  // namespace warpgauge
