#include "definitions/catalog.hpp"

#include <set>

#include "base/error.hpp"

extern "C" const char warpgauge_definitions[];
extern "C" const char warpgauge_definitions_end[];

namespace warpgauge {
namespace {

constexpr std::size_t max_metrics = 10000;

void append_inputs(MetricIds& to, const std::vector<Remark>& remarks) {
  for (const Remark& remark : remarks) {
    append(to, remark.when.slots());
    append(to, remark.text.inputs());
  }
}

void append_inputs(MetricIds& to, const Advice& advice) {
  append(to, advice.text.inputs());
  append_inputs(to, advice.cases);
}

std::string unit_of_counter(const std::string& name) {
  if (has_text(name, ".pct")) return "percent";
  const std::string base = has_text(name, "bytes") ? "byte" : "";
  if (name.ends_with(".per_second")) return base + "/s";
  return has_text(name, ".per_") || has_text(name, ".peak_") || has_text(name, "_per_") ? "" : base;
}

void refuse_misspelt(const std::string& name, const std::vector<Rule::Threshold>& thresholds) {
  Strings names;
  for (const auto& threshold : thresholds) names.push_back(threshold.name);
  if (const std::string hint = did_you_mean(name, names); !hint.empty())
    throw std::invalid_argument(concat("unknown threshold '", name, "'", hint));
}

}  // namespace

Scale Metric::scale() const {
  if (unit == "share") return Scale::share;
  return unit == "percent" ? Scale::percentage : Scale::other;
}

MetricIds Metric::inputs() const {
  MetricIds all = members;
  for (const Formula& formula : formulas) append(all, formula.slots());
  return all;
}

MetricIds Template::inputs() const {
  MetricIds all;
  for (const Piece& piece : pieces) {
    if (piece.metric) all.push_back(*piece.metric);
  }
  return all;
}

MetricIds Section::inputs() const {
  MetricIds all;
  for (const Group& group : groups) append(all, group.metrics);
  append(all, also_collect);
  append_inputs(all, remarks);
  return all;
}

MetricIds Rule::inputs(bool with_harmless_texts) const {
  MetricIds all;
  for (const MetricIds& ids :
       {applies.slots(), when.slots(), estimate.slots(), takes.slots(), at_stake.slots(), message.inputs()})
    append(all, ids);
  append_inputs(all, advice);
  for (const auto& entry : advice_for) append_inputs(all, entry.second);
  for (const auto& entry : code) append(all, entry.second.inputs());
  for (const Remark& remark : harmless) {
    append(all, remark.when.slots());
    if (with_harmless_texts) append(all, remark.text.inputs());
  }
  return all;
}

std::optional<MetricId> Catalog::find_metric(const std::string& name) const {
  const auto found = ids_.find(name);
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

MetricId Catalog::metric_id(const std::string& name) {
  if (const auto known = find_metric(name)) return *known;
  if (const auto known = find_metric(lower(name))) return *known;
  if (const auto alias = aliases.find(name); alias != aliases.end()) {
    if (alias->second.metric) return *alias->second.metric;
    throw std::invalid_argument(concat("nvprof's '", name, "' has no equivalent today: ", alias->second.note));
  }
  const bool ours = name.starts_with("launch__") || name.starts_with("device__") || name.starts_with("source__") ||
                    name.starts_with("program__") || name.starts_with("experiment__");
  if (ours || !has_text(name, "__") || name.find('.', name.find("__")) == std::string::npos) {
    Strings candidates = keys_of(ids_);
    for (const auto& alias : aliases) candidates.push_back(alias.first);
    const bool lacks_suffix = !ours && has_text(name, "__");
    throw std::invalid_argument(concat("unknown metric '", name.substr(0, 200), "'",
                                       lacks_suffix ? " (a counter needs a suffix, such as .sum)" : "",
                                       did_you_mean(name, candidates)));
  }
  if (metrics.size() >= max_metrics) throw std::invalid_argument(concat("more than ", max_metrics, " metrics"));
  metrics.push_back({.name = name, .title = name, .unit = unit_of_counter(name)});
  return ids_[name] = metrics.size() - 1;
}

const ExperimentDefinition* Catalog::find_experiment(std::string_view id) const {
  const auto found = std::find_if(experiments.begin(), experiments.end(), [id](const auto& e) { return e.id == id; });
  return found != experiments.end() ? &*found : nullptr;
}

MetricIds Catalog::sampled_metrics() const {
  MetricIds ids;
  for (MetricId id = 0; id < metrics.size(); ++id) {
    if (metrics[id].name.starts_with(sampled_prefix) && metrics[id].is_derived()) ids.push_back(id);
  }
  return ids;
}

void Catalog::note_mention(MetricId id, const Yaml& node) {
  Metric& metric = metrics[id];
  if (metric.kind != Metric::Kind::counter) return;
  metric.built_in = metric.built_in || node.where().starts_with(built_in_prefix);
  if (metric.first_mention.empty()) metric.first_mention = node.where();
}

Formula Catalog::condition(const Yaml& when, const std::vector<Rule::Threshold>& thresholds) {
  Formula parsed = formula(when, thresholds);
  if (!parsed.is_condition()) when.fail("'when' must be a condition, such as 'x > 0.5'");
  return parsed;
}

Formula Catalog::formula(const Yaml& node, const std::vector<Rule::Threshold>& thresholds) {
  const auto bind = [&](const std::string& name) -> Formula::Binding {
    for (const auto& threshold : thresholds) {
      if (threshold.name == name) return {threshold.value};
    }
    if (!has_text(name, ".") && !find_metric(name) && !aliases.contains(name)) refuse_misspelt(name, thresholds);
    const MetricId id = metric_id(name);
    note_mention(id, node);
    return {std::nullopt, id, metrics[id].scale(), metrics[id].scale() == Scale::share && !metrics[id].may_exceed_one};
  };
  try {
    return {node.text(), bind};
  } catch (const FormulaError& error) {
    node.fail(error.what(), error.offset);
  }
}

Template Catalog::text_template(const Yaml& node, const std::vector<Rule::Threshold>& thresholds) {
  Template result{{{}}, node.text()};
  const std::string& text = result.source;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool doubled = text.compare(at, 2, "{{") == 0 || text.compare(at, 2, "}}") == 0;
    if (text[at] != '{' || doubled) {
      result.pieces.back().text += text[doubled ? ++at : at];
      continue;
    }
    const std::size_t end = text.find('}', at);
    if (end == std::string::npos) node.fail("'{' is not closed; write '{{' for the character itself", at);
    std::string name(trim(std::string_view(text).substr(at + 1, end - at - 1)));
    const bool label = name.ends_with(":label");
    if (label) name.resize(name.rfind(':'));
    const auto threshold =
        std::find_if(thresholds.begin(), thresholds.end(), [&](const auto& t) { return t.name == name; });
    if (threshold != thresholds.end()) {
      result.pieces.back().text += concat(threshold->value.number, threshold->value.percent ? "%" : "");
    } else {
      try {
        result.pieces.back().metric = metric_id(name);
      } catch (const std::invalid_argument& error) {
        node.fail(error.what(), at + 1);
      }
      result.pieces.back().label = label;
      result.pieces.emplace_back();
    }
    at = end;
  }
  return result;
}

std::vector<Remark> Catalog::remarks(const Yaml& list, const std::vector<Rule::Threshold>& thresholds) {
  std::vector<Remark> all;
  for (const Yaml& item : list.items()) {
    item.allow_keys({"when", "text"});
    all.push_back({formula(item.at("when"), thresholds), text_template(item.at("text"), thresholds)});
  }
  return all;
}

Advice Catalog::advice(const Yaml& text, const Yaml& cases, const std::vector<Rule::Threshold>& thresholds) {
  return {text.is_null() ? Template() : text_template(text, thresholds), remarks(cases, thresholds)};
}

MetricIds Catalog::metric_list(const Yaml& list) {
  MetricIds ids;
  for (const Yaml& item : list.items()) {
    const std::string& name = item.text();
    try {
      if (!name.ends_with(".*")) {
        ids.push_back(metric_id(name));
        note_mention(ids.back(), item);
        continue;
      }
      const std::size_t before = ids.size();
      for (MetricId id = 0; id < metrics.size(); ++id) {
        if (metrics[id].name.starts_with(std::string_view(name).substr(0, name.size() - 1))) ids.push_back(id);
      }
      if (ids.size() == before) item.fail(concat("no metric matches '", name, "'"));
      if (ids.size() > max_metrics) item.fail("the list is too long");
    } catch (const std::invalid_argument& error) {
      item.fail(error.what());
    }
  }
  return ids;
}

const Section* Catalog::find_section(std::string_view id) const {
  const auto found =
      std::find_if(sections.begin(), sections.end(), [id](const Section& s) { return lower(s.id) == lower(id); });
  return found != sections.end() ? &*found : nullptr;
}

const Rule* Catalog::find_rule(std::string_view id) const {
  const auto found = std::find_if(rules.begin(), rules.end(), [id](const Rule& rule) { return rule.id == lower(id); });
  return found != rules.end() ? &*found : nullptr;
}

Rule* Catalog::find_rule(std::string_view id) {
  const Rule* rule = static_cast<const Catalog&>(*this).find_rule(id);
  return rule != nullptr ? &rules[static_cast<std::size_t>(rule - rules.data())] : nullptr;
}

const Family* Catalog::family_of(std::string_view opcode) const {
  const auto found = family_by_opcode_.find(opcode);
  return found != family_by_opcode_.end() ? &families[found->second] : nullptr;
}

std::map<std::string, std::string_view> embedded_files(std::string_view prefix) {
  std::map<std::string, std::string_view> files;
  for (const char* at = warpgauge_definitions; at != warpgauge_definitions_end;) {
    const std::string_view path = at;
    const std::string_view text = at + path.size() + 1;
    if (path.starts_with(prefix)) files.emplace(path, text);
    at = text.data() + text.size() + 1;
  }
  return files;
}

std::vector<Path> yaml_files_below(const Path& folder) {
  std::error_code error;
  if (is_regular_file(folder, error)) return {folder};
  std::vector<Path> files;
  std::set<Path> seen{weakly_canonical(folder, error)};  // links can form a loop
  std::filesystem::recursive_directory_iterator entry(
      folder, std::filesystem::directory_options::follow_directory_symlink, error);
  for (; !error && entry != std::filesystem::recursive_directory_iterator(); entry.increment(error)) {
    const std::string name = lower(entry->path().filename().string());
    if (name.starts_with('.') || (entry->is_directory() && !seen.insert(canonical(entry->path())).second)) {
      entry.disable_recursion_pending();
    } else if (!entry->exists()) {
      throw InputError(concat("'", entry->path().string(), "' is a link to nothing"));
    } else if ((name.ends_with(".yaml") || name.ends_with(".yml")) && !contains(config_names, name) &&
               !entry->is_directory()) {
      if (entry->is_other()) throw InputError(concat("'", entry->path().string(), "' is not a regular file"));
      files.push_back(entry->path());
    }
  }
  if (error) throw InputError(concat("cannot read '", folder.string(), "': ", error.message()));
  if (files.empty()) throw InputError(concat("'", folder.string(), "' holds no .yaml file"));
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace warpgauge
