#include "definitions/metric_loader.hpp"

#include "definitions/unit_name.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t max_metric_depth = 32;
constexpr std::size_t max_declared = 5000;
constexpr std::size_t max_variables = 16;
constexpr std::size_t max_expanded_weight = std::size_t{4} << 20U;

bool is_name(const std::string& name) {
  const std::string lowered = lower(name);
  return !name.empty() && name.size() <= 200 && lowered[0] >= 'a' && lowered[0] <= 'z' &&
         lowered.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string::npos;
}

Metric::Kind measured_kind(const std::string& name) {
  if (name.starts_with("launch__") || name.starts_with("device__") || name.starts_with("program__"))
    return Metric::Kind::fact;
  if (name.starts_with("source__")) return Metric::Kind::source;
  return has_text(name, ".") ? Metric::Kind::counter : Metric::Kind::instruction;
}

}  // namespace

const Strings& MetricLoader::keys() {
  static const Strings all{"schema", "metrics", "families",          "instruction_counters", "aliases",
                           "terms",  "roles",   "instruction_terms", "library_kernels",      "floor_notes",
                           "hints",  "chips",   "without_counters"};
  return all;
}

void MetricLoader::declare(const Yaml& file, bool built_in) {
  file.allow_keys(keys());
  for (const auto& [key, body] : file["metrics"].entries()) {
    if (body.find("for_each") != nullptr) {
      declare_family_of_metrics(key, body, built_in);
    } else {
      declare_metric(key, body, built_in);
    }
  }
  for (const auto& [key, body] : file["families"].entries()) {
    body.allow_keys({"title", "doc", "opcodes"});
    Family family{key.text(), body.at("title").text(), body.text_or("doc"), split(body.at("opcodes").text(), ' ')};
    for (const auto& opcode : family.opcodes) catalog_.family_by_opcode_[opcode] = catalog_.families.size();
    catalog_.families.push_back(std::move(family));
  }
  for (const auto& [role, name] : file["instruction_counters"].entries())
    catalog_.instruction_counters[role.text()] = name.text();
  for (const auto& [key, body] : file["terms"].entries()) {
    body.allow_keys({"kind", "doc", "caveat"});
    catalog_.terms[key.text()] = {body.at("kind").text(), body.at("doc").text(), body.text_or("caveat")};
  }
  append(catalog_.library_kernels, file["library_kernels"].texts());
  files_.push_back(file);
}

void MetricLoader::declare_family_of_metrics(const Yaml& key, const Yaml& body, bool built_in) {
  const Yaml shape = body.without("for_each");

  for (const Yaml& member : body.at("for_each").items()) {
    // Substitute the longest names first, so that $name does not match the start of $name_long.
    std::vector<Yaml::Entry> variables = member.entries();
    if (variables.size() > max_variables) member.fail(concat("more than ", max_variables, " variables"));
    std::stable_sort(variables.begin(), variables.end(),
                     [](const auto& a, const auto& b) { return a.key.text().size() > b.key.text().size(); });
    Yaml name = key;
    Yaml filled = shape;
    for (const auto& [variable, value] : variables) {
      name = name.replaced("$" + variable.text(), value.text());
      filled = filled.replaced("$" + variable.text(), value.text());
    }
    if ((expanded_weight_ += filled.weight()) > max_expanded_weight) key.fail("'for_each' expands to more than 4 MiB");
    declare_metric(name, filled, built_in);
  }
}

void MetricLoader::declare_metric(const Yaml& key, const Yaml& body, bool built_in) {
  const std::string& name = key.text();
  if (!is_name(name))
    key.fail(concat("'", name.substr(0, 80), "' cannot name a metric: use letters, digits, '_' and '.'"));
  // `equivalent` is accepted for older definitions, and ignored: the capture's planned counters give the same
  // information.
  body.allow_keys({"title", "doc", "caveat", "unit", "value", "first_supported", "largest", "smallest",
                   "sum_over_instructions", "largest_over_lines", "may_exceed_one", "steps", "equivalent", "kernel",
                   "operator"});
  const bool measured = has_text(name, "__");
  const Strings ways{"value", "first_supported", "largest", "smallest", "sum_over_instructions", "largest_over_lines"};
  const auto given =
      std::count_if(ways.begin(), ways.end(), [&body](const auto& way) { return body.find(way) != nullptr; });
  if (measured && given > 0) key.fail("a name with '__' is measured, and cannot have a formula");
  if (!measured && given != 1) key.fail(concat("'", name, "' needs exactly one of ", join(ways, ", ")));
  if (bodies_.size() >= max_declared) key.fail(concat("more than ", max_declared, " metrics"));

  const auto [entry, fresh] = catalog_.ids_.try_emplace(name, catalog_.metrics.size());
  const MetricId id = entry->second;
  if (fresh) catalog_.metrics.emplace_back();
  if (!fresh && (built_in || built_in_.erase(id) == 0)) {
    key.fail(concat("the metric '", name, "' is already defined at ", catalog_.metrics[id].where));
  }
  if (built_in) built_in_.insert(id);

  Metric& metric = catalog_.metrics[id];
  metric = {name, body.text_or("title", name), body.text_or("doc"), body.text_or("caveat"),
            usual_unit_name(body.text_or("unit"))};
  if (lower(metric.unit) == "share" || lower(metric.unit) == "percent") metric.unit = lower(metric.unit);
  if (metric.unit == "%") metric.unit = "percent";
  metric.kind = measured ? measured_kind(name) : Metric::Kind::formula;
  if (body.find("largest") != nullptr) metric.kind = Metric::Kind::largest;
  if (body.find("smallest") != nullptr) metric.kind = Metric::Kind::smallest;
  if (body.find("sum_over_instructions") != nullptr) metric.kind = Metric::Kind::over_instructions;
  if (body.find("largest_over_lines") != nullptr) metric.kind = Metric::Kind::over_lines;
  for (const auto& [part, pattern] :
       {std::pair{"kernel", &metric.kernel_pattern}, std::pair{"operator", &metric.operator_pattern}}) {
    const Yaml* regex = body.find(part);
    if (regex == nullptr) continue;
    if (!name.starts_with("program__")) regex->fail(concat("only a metric named program__* can have a '", part, "'"));
    try {
      pattern->emplace(regex->text());
    } catch (const InputError& error) {
      regex->fail(error.what());
    }
  }
  metric.may_exceed_one = body.is_set("may_exceed_one");
  metric.where = key.where();
  bodies_[id] = body;
}

void MetricLoader::define_metric(Metric& metric, const Yaml& body) {
  if (const Yaml* value = body.find("value")) metric.formulas.push_back(catalog_.formula(*value));
  if (const Yaml* value = body.find("largest_over_lines")) metric.formulas.push_back(catalog_.formula(*value));
  if (const Yaml* summand = body.find("sum_over_instructions"))
    metric.summand = catalog_.instruction_terms.formula(*summand, catalog_.families);
  for (const Yaml& alternative : body["first_supported"].items())
    metric.formulas.push_back(catalog_.formula(alternative));
  metric.members = catalog_.metric_list(body[metric.kind == Metric::Kind::largest ? "largest" : "smallest"]);
  metric.steps = catalog_.metric_list(body["steps"]);
  if (metric.is_derived() && metric.formulas.empty() && metric.members.empty()) body.fail("the list is empty");
}

std::size_t MetricLoader::depth_of(MetricId id, Substitutes mode, MetricIds& path) {
  if (const auto known = depths_.find(id); known != depths_.end()) return known->second;
  if (contains(path, id)) {
    Strings names;
    for (auto step = std::find(path.begin(), path.end(), id); step != path.end(); ++step)
      names.push_back(catalog_.metrics[*step].name);
    place_of(id).fail(concat("these metrics form a cycle: ", join(names, " -> "), " -> ", names.front()));
  }
  std::size_t depth = 0;
  path.push_back(id);
  const Formula* substitute = catalog_.metrics[id].substitute(mode);
  for (const MetricId input : substitute != nullptr ? substitute->slots() : catalog_.metrics[id].inputs()) {
    depth = path.size() > max_metric_depth ? path.size() : std::max(depth, depth_of(input, mode, path) + 1);
  }
  if (depth > max_metric_depth)
    place_of(id).fail(concat("metrics are built on each other more than ", max_metric_depth, " deep, or form a cycle"));
  path.pop_back();
  return depths_[id] = depth;
}

// Rejects a `largest_over_lines` metric that uses another one, because each level would multiply the evaluation time by
// the number of source lines.
void MetricLoader::refuse_nested_lines(MetricId id) const {
  if (catalog_.metrics[id].kind != Metric::Kind::over_lines) return;
  std::set<MetricId> seen;
  for (MetricIds open = catalog_.metrics[id].inputs(); !open.empty();) {
    const MetricId next = open.back();
    open.pop_back();
    const Metric& input = catalog_.metrics[next];
    if (input.kind == Metric::Kind::over_lines)
      bodies_.at(id).fail(concat("'largest_over_lines' cannot use '", input.name, "', which ranges over lines itself"));
    if (seen.insert(next).second) append(open, input.inputs());
  }
}

void MetricLoader::define() {
  for (const Yaml& file : files_) {
    for (const auto& [key, body] : file["aliases"].entries()) {
      body.allow_keys({"metric", "note"});
      const MetricIds target = catalog_.metric_list(body["metric"]);
      catalog_.aliases[key.text()] = {target.empty() ? std::nullopt : std::optional(target.front()),
                                      body.text_or("note")};
    }
    for (const auto& [name, body] : file["instruction_terms"].entries())
      catalog_.instruction_terms.define(name, body, catalog_.families);
    for (const auto& [chip, table] : file["chips"].entries()) {
      for (const auto& [name, value] : table.entries()) {
        const MetricId id = catalog_.metric_list(name).front();
        if (!name.text().starts_with("chip.")) name.fail("a chip's table can set only the metrics chip.*");
        catalog_.chips[lower(chip.text())][id] = value.number_in(catalog_.metrics[id].scale());
      }
    }
    file["without_counters"].allow_keys({"counted", "modelled"});
    for (const auto& [key, member] :
         {std::pair{"counted", &Metric::counted}, std::pair{"modelled", &Metric::modelled}}) {
      for (const auto& [name, value] : file["without_counters"][key].entries()) {
        const MetricId id = catalog_.metric_list(name).front();
        Formula formula = catalog_.formula(value);
        catalog_.metrics[id].*member = std::move(formula);
        substitutes_[id] = value;
      }
    }
    append(catalog_.floor_notes, catalog_.remarks(file["floor_notes"]));
    append(catalog_.hints, catalog_.remarks(file["hints"]));
    for (const auto& [role, name] : file["roles"].entries()) {
      if (name.is_null() || name.is_list()) name.fail("expected one metric");
      catalog_.roles[role.text()] = catalog_.metric_list(name).front();
    }
  }
  for (const auto& [id, body] : bodies_) define_metric(catalog_.metrics[id], body);
  MetricIds path;
  for (const Substitutes mode : {Substitutes::none, Substitutes::counted, Substitutes::modelled}) {
    depths_.clear();
    // A further cycle must pass through a substitute.
    for (const auto& entry : mode == Substitutes::none ? bodies_ : substitutes_) depth_of(entry.first, mode, path);
  }
  for (const auto& entry : bodies_) refuse_nested_lines(entry.first);
}

}  // namespace warpgauge
