// Loads sections, rules and the verdict, and puts the catalog together.

#include "base/parallel.hpp"
#include "definitions/experiment_loader.hpp"
#include "definitions/metric_loader.hpp"

namespace warpgauge {

class CatalogLoader {
 public:
  explicit CatalogLoader(Catalog& catalog) : catalog_(catalog), metrics_(catalog) {}

  void add(const Yaml& file, bool built_in) {
    if (!file.is_map()) file.fail("expected a file of 'key: value' pairs that starts with 'schema: 1'");
    file.require_schema();
    if (file.find("rule") == nullptr && file.find("experiment") != nullptr) {
      remember(experiments_, file, "experiment", built_in);
    } else if (file.find("rule") != nullptr || file.find("when") != nullptr) {
      remember(rules_, file, "rule", built_in);
    } else if (file.find("section") != nullptr) {
      remember(sections_, file, "section", built_in);
    } else if (file.find("verdicts") != nullptr) {
      verdicts_ = file;
    } else if (file.find("gated_counts") != nullptr) {
      comparison_ = file;
    } else {
      Strings keys = MetricLoader::keys();
      keys.insert(keys.end(), {"rule", "section", "experiment"});
      file.allow_keys(keys);
      if (file.entries().size() == 1) file.fail("the file defines nothing: it needs 'metrics', 'section' or 'rule'");
      metrics_.declare(file, built_in);
    }
  }

  void finish() {
    ExperimentLoader experiments(catalog_);
    for (const auto& [id, source] : experiments_) experiments.declare(id, source.file, source.built_in);
    metrics_.define();
    experiments.define();
    for (const auto& entry : sections_)
      catalog_.sections.emplace_back(read_section(entry.second.file)).built_in = entry.second.built_in;
    std::stable_sort(catalog_.sections.begin(), catalog_.sections.end(),
                     [](const auto& a, const auto& b) { return a.order < b.order; });
    for (const auto& entry : rules_)
      catalog_.rules.emplace_back(read_rule(entry.second.file)).built_in = entry.second.built_in;
    read_verdicts();
    read_comparison();
  }

 private:
  struct Source {
    Yaml file;
    bool built_in;
  };
  using Sources = std::map<std::string, Source>;

  static void remember(Sources& sources, const Yaml& file, const char* kind, bool built_in) {
    const Yaml& id = file.at(kind);
    const std::string name = lower(id.text());
    if (name.empty() || name.size() > 100 ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos) {
      id.fail(concat("the name of a ", kind, " is made of letters, digits, '-', '_' and '.'"));
    }
    if (const auto earlier = sources.find(name); earlier != sources.end() && !earlier->second.built_in) {
      id.fail(concat("the ", kind, " '", id.text(), "' is already defined at ", earlier->second.file.at(kind).where()));
    }
    sources[name] = {file, built_in};
  }

  static Strings references(const Yaml& list, const Sources& sources, const char* kind) {
    Strings names;
    for (const Yaml& item : list.items()) {
      const auto found = sources.find(lower(item.text()));
      if (found == sources.end())
        item.fail(concat("unknown ", kind, " '", item.text(), "'", did_you_mean(item.text(), keys_of(sources))));
      names.push_back(found->second.file.at(kind).text());
    }
    return names;
  }

  static std::vector<Rule::Threshold> read_thresholds(const Yaml& map) {
    constexpr std::size_t max_thresholds = 100;
    if (map.entries().size() > max_thresholds) map.fail(concat("more than ", max_thresholds, " thresholds"));
    std::vector<Rule::Threshold> thresholds;
    for (const auto& [name, body] : map.entries()) {
      if (body.is_map()) body.allow_keys({"value", "why"});
      thresholds.push_back(
          {name.text(), body.is_map() ? body.text_or("why") : "", (body.is_map() ? body.at("value") : body).literal()});
    }
    return thresholds;
  }

  Section read_section(const Yaml& file) {
    constexpr double last_order = 1000;
    file.allow_keys(
        {"schema", "section", "title", "doc", "order", "sets", "metrics", "groups", "also_collect", "remarks"});
    Section section{file.at("section").text(), file.text_or("title", file.at("section").text()), file.text_or("doc"),
                    file.find("order") != nullptr ? file.at("order").number() : last_order};
    for (const Yaml& set : file["sets"].items()) section.sets.push_back(set_names[set.choice(set_names)]);
    if (file.find("sets") == nullptr) section.sets = {"detailed", "full"};
    if (const Yaml* metrics = file.find("metrics"))
      section.groups.push_back({"", Section::Show::table, catalog_.metric_list(*metrics)});
    for (const Yaml& group : file["groups"].items()) {
      group.allow_keys({"title", "show", "metrics", "sorted", "hide_zero"});
      const std::size_t show =
          group.find("show") != nullptr ? group.at("show").choice({"table", "bars", "roofline", "hot_lines"}) : 0;
      section.groups.push_back({group.text_or("title"), static_cast<Section::Show>(show),
                                catalog_.metric_list(group.at("metrics")), group.is_set("sorted"),
                                group.is_set("hide_zero")});
    }
    if (section.groups.empty()) file.fail("a section needs 'metrics' or 'groups'");
    section.also_collect = catalog_.metric_list(file["also_collect"]);
    section.remarks = catalog_.remarks(file["remarks"]);
    return section;
  }

  Locator read_locator(const Yaml& node) {
    node.allow_keys({"metric", "excess", "stalls", "families", "opcodes", "idle_lanes", "serialising_call",
                     "live_registers", "blocks"});
    Locator locator;
    for (const MetricId id : catalog_.metric_list(node["metric"])) {
      const Metric::Kind kind = catalog_.metrics[id].kind;
      if (locator.metric || (kind != Metric::Kind::over_instructions && kind != Metric::Kind::over_lines))
        node.at("metric").fail("expected one metric that has 'sum_over_instructions' or 'largest_over_lines'");
      locator.metric = id;
    }
    const Strings excesses{"global_sectors", "shared_wavefronts"};
    if (const Yaml* excess = node.find("excess")) locator.excess = excesses[excess->choice(excesses)];
    for (const Yaml& stall : node["stalls"].items()) {
      if (!catalog_.find_metric("stall." + stall.text()))
        stall.fail(concat("unknown stall reason '", stall.text(), "'"));
      locator.stalls.push_back(stall.text());
    }
    Strings families;
    for (const Family& family : catalog_.families) families.push_back(family.name);
    for (const Yaml& family : node["families"].items()) locator.families.push_back(families[family.choice(families)]);
    locator.opcodes = node["opcodes"].texts();
    locator.idle_lanes = node.is_set("idle_lanes");
    locator.serialising_call = node.is_set("serialising_call");
    locator.live_registers = node.is_set("live_registers");
    locator.blocks = node.is_set("blocks");
    return locator;
  }

  Rule::Example read_example(const Yaml& node) {
    node.allow_keys({"given", "expect", "severity"});
    Rule::Example example{
        {}, static_cast<Outcome>(node.at("expect").choice(outcome_names)), std::nullopt, node.where()};
    if (const Yaml* severity = node.find("severity"))
      example.severity = static_cast<Severity>(severity->choice(severity_names));
    for (const auto& [name, value] : node.at("given").entries()) {
      const MetricId id = catalog_.metric_list(name).front();
      example.given[id] = value.number_in(catalog_.metrics[id].scale());
    }
    return example;
  }

  Rule read_rule(const Yaml& file) {
    file.allow_keys({"schema",           "rule",       "title",
                     "severity",         "doc",        "caveat",
                     "sections",         "symptom_of", "thresholds",
                     "applies",          "when",       "harmless",
                     "message",          "advice",     "cases",
                     "estimate",         "model",      "location",
                     "examples",         "cause",      "advice_for",
                     "last_resort",      "takes",      "least_speedup",
                     "at_stake",         "experiment", "reports_experiments",
                     "without_counters", "basis",      "remedy",
                     "per_launch",       "code"});
    Rule rule{lower(file.at("rule").text()), file.text_or("title", file.at("rule").text()), file.text_or("doc"),
              file.text_or("caveat"), file.text_or("model")};
    rule.cause = file.text_or("cause", rule.title);
    if (const Yaml* least = file.find("least_speedup")) rule.least_speedup = least->number();
    rule.last_resort = file.is_set("last_resort");
    if (const Yaml* severity = file.find("severity"))
      rule.severity = static_cast<Severity>(severity->choice(severity_names));
    rule.sections = references(file["sections"], sections_, "section");
    rule.symptom_of = references(file["symptom_of"], rules_, "rule");
    for (const auto& id : references(file["experiment"], experiments_, "experiment"))
      rule.experiments.push_back(lower(id));
    rule.reports_experiments = file.is_set("reports_experiments");
    if (const Yaml* basis = file.find("basis"))
      rule.basis = basis->choice({"counted", "estimated"}) == 0 ? Basis::counted : Basis::estimated;
    rule.thresholds = read_thresholds(file["thresholds"]);
    rule.location = read_locator(file["location"]);
    rule.remedy = file.text_or("remedy");
    rule.per_launch = file.is_set("per_launch");
    for (const char* key : {"per_launch", "code"}) {
      if (file.find(key) != nullptr && rule.remedy.empty()) file.at(key).fail(concat("'", key, "' needs a 'remedy'"));
    }
    if (!rule.remedy.empty() && file.find("at_stake") == nullptr)
      file.at("remedy").fail("a remedy needs 'at_stake', the time that it saves");
    rule.source = file;
    catalog_.bind_rule(rule);
    for (const Yaml& example : file["examples"].items()) rule.examples.push_back(read_example(example));
    return rule;
  }

  void read_comparison() {
    comparison_.allow_keys({"schema", "gated_counts", "explaining", "first_round", "one_pass", "internal"});
    for (const auto& [name, location] : comparison_["gated_counts"].entries()) {
      catalog_.gated_counts.push_back({catalog_.metric_list(name).front(), read_locator(location)});
    }
    catalog_.first_round = catalog_.metric_list(comparison_["first_round"]);
    catalog_.one_pass = catalog_.metric_list(comparison_["one_pass"]);
    for (const MetricId id : catalog_.metric_list(comparison_["internal"]))
      catalog_.metrics[id].is_internal = metrics_.is_built_in(id);
    catalog_.explaining = catalog_.metric_list(comparison_["explaining"]);
  }

  void read_verdicts() {
    verdicts_.allow_keys({"schema", "thresholds", "verdicts", "sampled_verdicts", "quality_notes"});
    const auto thresholds = read_thresholds(verdicts_["thresholds"]);
    const Strings names{"compute-bound", "memory-bound", "balanced", "latency-bound", "overhead-bound"};
    const auto read = [&](const Yaml& list, std::vector<Verdict>& into) {
      for (const Yaml& item : list.items()) {
        item.allow_keys({"verdict", "when", "text"});
        into.push_back(
            {names[item.at("verdict").choice(names)],
             {catalog_.formula(item.at("when"), thresholds), catalog_.text_template(item.at("text"), thresholds)}});
      }
    };
    read(verdicts_["verdicts"], catalog_.verdicts);
    read(verdicts_["sampled_verdicts"], catalog_.sampled_verdicts);
    catalog_.quality_notes = catalog_.remarks(verdicts_["quality_notes"], thresholds);
  }

  Catalog& catalog_;
  MetricLoader metrics_;
  Sources sections_, rules_, experiments_;
  Yaml verdicts_, comparison_;
};

void Catalog::bind_rule(Rule& rule) {
  const Yaml& file = rule.source;
  const auto optional_formula = [&](const char* key) {
    return file.find(key) != nullptr ? formula(file.at(key), rule.thresholds) : Formula();
  };
  rule.when = condition(file.at("when"), rule.thresholds);
  rule.applies = optional_formula("applies");
  rule.estimate = optional_formula("estimate");
  rule.takes = optional_formula("takes");
  rule.at_stake = optional_formula("at_stake");
  rule.message = text_template(file.at("message"), rule.thresholds);
  if (const Yaml* other = file.find("without_counters")) {
    other->allow_keys({"when", "message"});
    rule.when_without_counters = condition(other->at("when"), rule.thresholds);
    rule.message_without_counters =
        text_template((other->find("message") != nullptr ? *other : file).at("message"), rule.thresholds);
  }
  rule.advice = advice(file["advice"], file["cases"], rule.thresholds);
  for (const auto& [author, body] : file["advice_for"].entries()) {
    if (body.is_map()) body.allow_keys({"advice", "cases"});
    rule.advice_for[static_cast<Author>(author.choice(author_names))] =
        body.is_map() ? advice(body["advice"], body["cases"], rule.thresholds) : advice(body, Yaml(), rule.thresholds);
  }
  for (const auto& [framework, text] : file["code"].entries())
    rule.code[static_cast<Framework>(framework.choice(framework_names))] = text_template(text, rule.thresholds);
  rule.harmless = remarks(file["harmless"], rule.thresholds);
}

namespace {

// Parsing is most of every command's start-up time, so it is spread over threads.
const std::vector<Yaml>& built_in_files() {
  static const std::vector<Yaml> parsed = [] {
    std::vector<std::pair<std::string, std::string_view>> sources;
    for (const char* folder : {"metrics/", "sections/", "rules/", "experiments/"}) {
      for (const auto& file : embedded_files(folder)) sources.emplace_back(file);
    }
    std::vector<Yaml> files(sources.size());
    for_each_in_parallel(files.size(), [&](std::size_t i) {
      files[i] = Yaml::parse(sources[i].second, concat(built_in_prefix, sources[i].first), Yaml::Author::built_in);
    });
    return files;
  }();
  return parsed;
}

}  // namespace

Catalog Catalog::from(const std::vector<Yaml>& own_files) {
  Catalog catalog;
  CatalogLoader loader(catalog);
  for (const Yaml& file : built_in_files()) loader.add(file, true);
  for (const Yaml& file : own_files) loader.add(file, false);
  loader.finish();
  return catalog;
}

Catalog Catalog::load(const std::vector<Path>& folders) {
  std::vector<Yaml> files;
  std::set<Path> seen;
  for (const Path& folder : folders) {
    for (const Path& path : yaml_files_below(folder)) {
      if (seen.insert(weakly_canonical(path)).second) files.push_back(Yaml::load(path));
    }
  }
  std::erase_if(files, is_course_file);
  return from(files);
}

}  // namespace warpgauge
