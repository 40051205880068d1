#include "gate/config.hpp"

#include "base/error.hpp"

namespace warpgauge {
namespace {

template <class Kind = KernelPattern>
Kind pattern_at(const Yaml& node) {
  try {
    return Kind(node.text());
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with(node.where())) throw;
    node.fail(error.what());
  }
}

Strings patterns_at(const Yaml& list) {
  for (const Yaml& item : list.items()) pattern_at<Pattern>(item);
  return list.texts();
}

// Splits a command at whitespace outside quotes. Shell syntax is rejected, because no shell runs the command.
Strings words_of(const Yaml& command) {
  if (command.is_list()) return command.texts();
  Strings words;
  char quote = 0;
  bool in_word = false;
  for (const char c : command.text()) {
    const bool separates = quote == 0 && (c == ' ' || c == '\t' || c == '\n');
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (quote == 0 && contains(std::string_view("|&;<>$`"), c))
      command.fail("no shell runs the command; write it as [sh, -c, '...']");
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else if (!separates) {
      words.back() += c;
    }
  }
  if (quote != 0) command.fail("a quote is not closed");
  return words;
}

GateConfig::Program read_program(const Yaml& node, const Path& folder) {
  if (node.is_map()) node.allow_keys({"command", "kernels", "exclude", "folder", "env"});
  GateConfig::Program program{words_of(node.is_map() ? node.at("command") : node), {}, {}, folder};
  if (program.command.empty()) node.fail("the command is empty");
  if (!node.is_map()) return program;
  program.include = patterns_at(node["kernels"]);
  program.exclude = patterns_at(node["exclude"]);
  program.folder = folder / node.text_or("folder");
  for (const auto& [name, value] : node["env"].entries()) program.environment[name.text()] = value.text();
  return program;
}

Rule& rule_at(const Yaml& name, Catalog& catalog) {
  if (Rule* rule = catalog.find_rule(name.text())) return *rule;
  Strings ids;
  for (const Rule& rule : catalog.rules) ids.push_back(rule.id);
  name.fail(concat("unknown rule '", name.text(), "'", did_you_mean(name.text(), ids)));
}

void change_rule(const Yaml& name, const Yaml& body, Catalog& catalog) {
  Rule& rule = rule_at(name, catalog);
  if (body.is_map()) body.allow_keys({"severity", "thresholds"});
  if (const Yaml* severity = body.is_map() ? body.find("severity") : &body) {
    const std::size_t choice = severity->choice({"info", "warning", "error", "off"});
    rule.enabled = choice < severity_names.size();
    if (rule.enabled) rule.severity = static_cast<Severity>(choice);
  }
  if (!body.is_map()) return;
  Strings names;
  for (const auto& threshold : rule.thresholds) names.push_back(threshold.name);
  body["thresholds"].allow_keys(names);
  for (auto& threshold : rule.thresholds) {
    if (const Yaml* value = body["thresholds"].find(lower(threshold.name))) threshold.value = value->literal();
  }
  try {
    catalog.bind_rule(rule);
  } catch (const InputError& error) {
    body.fail(concat("these thresholds do not fit the rule: ", error.what()));
  }
}

// A limit may carry a unit of time or size.
double limit_at(const Yaml& node, const Metric& metric) {
  static const std::map<std::string, std::map<std::string, double>> units{
      {"ns", {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}},
      {"byte", {{"b", 1}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"kb", 1e3}, {"mb", 1e6}, {"gb", 1e9}}}};
  std::string text = lower(node.text());
  // Normalise the unit's spelling. U+00B5 is the micro sign, and U+03BC is the Greek letter mu.
  for (const auto& [spelling, symbol] : std::initializer_list<std::pair<const char*, const char*>>{{"\u00B5", "u"},
                                                                                                   {"\u03BC", "u"},
                                                                                                   {"micro", "u"},
                                                                                                   {"milli", "m"},
                                                                                                   {"nano", "n"},
                                                                                                   {"seconds", "s"},
                                                                                                   {"second", "s"},
                                                                                                   {"secs", "s"},
                                                                                                   {"sec", "s"},
                                                                                                   {"bytes", "b"},
                                                                                                   {"byte", "b"}})
    text = replace_all(text, spelling, symbol);
  const std::size_t end = text.find_last_of("0123456789") + 1;
  if (const auto known = units.find(metric.unit); known != units.end()) {
    const auto factor = known->second.find(std::string(trim(std::string_view(text).substr(end))));
    const auto number = parse_number(text.substr(0, end));
    if (factor != known->second.end() && number) return *number * factor->second;
    if (number && end < text.size() && !text.ends_with('%'))
      node.fail(concat("'", trim(text.substr(end)), "' is no unit of ", metric.name, "; write one of ",
                       join(keys_of(known->second), ", ")));
  }
  const double limit = node.number_in(metric.scale());
  if (metric.scale() == Scale::share && !metric.may_exceed_one && limit > 1)
    node.fail(concat(metric.name, " is a share from 0 to 1; write ", node.text(), "% if you mean percent"));
  return limit;
}

GateConfig::Budget read_budget(const Yaml& node, Catalog& catalog) {
  node.allow_keys({"kernel", "metric", "min", "max"});
  GateConfig::Budget budget{pattern_at(node.at("kernel")), 0, {}, {}, node.where()};
  const Yaml& name = node.at("metric");
  if (name.text().ends_with('*')) name.fail("a budget takes one metric");
  budget.metric = catalog.metric_list(name).front();
  if (const Yaml* least = node.find("min")) budget.least = limit_at(*least, catalog.metrics[budget.metric]);
  if (const Yaml* most = node.find("max")) budget.most = limit_at(*most, catalog.metrics[budget.metric]);
  if (!budget.least && !budget.most) node.fail("a budget needs 'min' or 'max'");
  if (budget.least && budget.most && *budget.least > *budget.most) node.fail("'min' is above 'max'");
  return budget;
}

GateConfig::Waiver read_waiver(const Yaml& node, Catalog& catalog) {
  node.allow_keys({"rule", "kernel", "reason"});
  const std::string rule = lower(node.at("rule").text());
  if (rule != "budget" && rule != "regression") rule_at(node.at("rule"), catalog);
  if (node["reason"].is_null() || node["reason"].text().empty()) node.fail("a waiver needs a 'reason'");
  return {rule, node.find("kernel") != nullptr ? pattern_at(node.at("kernel")) : KernelPattern(""),
          node.at("reason").text(), node.where()};
}

double tolerance_at(const Yaml* node, double otherwise) {
  const double share = node != nullptr ? node->number_in(Scale::share) : otherwise;
  if (node != nullptr && (share < 0 || (share > 1 && !node->literal().percent)))
    node->fail("write a tolerance as a share, such as 0.05 or 5%");
  return share;
}

}  // namespace

KernelPattern::KernelPattern(std::string text) : text_(std::move(text)) {
  try {
    regex_.emplace(text_);
  } catch (const InputError&) {
    // Accept a function signature that is not a valid regex, such as one with "float**". It is matched literally.
    if (!has_text(text_, "(") || !has_text(text_, ")") || text_.starts_with('(')) throw;
  }
}

bool KernelPattern::matches(const Strings& searched, const Strings& spelled) const {
  return contains(spelled, text_) || contains(spelled, "void " + text_) ||
         std::any_of(searched.begin(), searched.end(),
                     [this](const auto& name) { return regex_ && regex_->found_in(name); });
}

std::optional<Severity> fail_on_named(std::size_t choice) {
  return choice < severity_names.size() ? std::optional(static_cast<Severity>(choice)) : std::nullopt;
}

std::vector<Path> GateConfig::definition_folders(const Yaml& file, const Path& folder) {
  std::vector<Path> folders;
  for (const auto& name : file["definitions"].texts()) folders.push_back(folder / name);
  return folders;
}

GateConfig GateConfig::read(const Yaml& file, const Path& folder, Catalog& catalog) {
  file.allow_keys(
      {"schema", "programs", "definitions", "fail_on", "baseline", "tolerance", "rules", "budgets", "waivers"});
  file.require_schema();
  GateConfig config;
  for (const Yaml& program : file["programs"].items()) config.programs.push_back(read_program(program, folder));
  if (const Yaml* fail_on = file.find("fail_on")) config.fail_on = fail_on_named(fail_on->choice(fail_on_names));
  if (const Yaml* baseline = file.find("baseline")) config.baseline = folder / baseline->text();
  file["tolerance"].allow_keys({"counts", "time"});
  config.has_tolerances = !file["tolerance"].entries().empty();
  config.count_tolerance = tolerance_at(file["tolerance"].find("counts"), config.count_tolerance);
  config.time_tolerance = tolerance_at(file["tolerance"].find("time"), config.time_tolerance);
  for (const auto& [name, body] : file["rules"].entries()) change_rule(name, body, catalog);
  for (const Yaml& budget : file["budgets"].items()) config.budgets.push_back(read_budget(budget, catalog));
  for (const Yaml& waiver : file["waivers"].items()) config.waivers.push_back(read_waiver(waiver, catalog));
  return config;
}

}  // namespace warpgauge
