#include "teaching/lesson.hpp"

#include <cmath>
#include <set>

#include "base/error.hpp"
#include "definitions/unit_name.hpp"

namespace warpgauge {
namespace {

using Symbol = Lesson::Symbol;

constexpr std::size_t most_values = 256;
constexpr std::size_t most_symbols = 1000;
constexpr std::size_t max_source_bytes = std::size_t{1} << 20U;

std::optional<int> whole_number(std::string_view text) {
  constexpr double largest = 1e9;
  const auto number = parse_number(trim(text));
  if (!number || !(std::abs(*number) <= largest) || *number != std::floor(*number)) return std::nullopt;
  return static_cast<int>(*number);
}

int whole_number(const Yaml& node) {
  const auto number = whole_number(node.text());
  if (!number) node.fail("expected a whole number");
  return *number;
}

std::string unit_in(const Yaml& map, const std::string& otherwise) {
  std::string unit = usual_unit_name(map.text_or("unit", otherwise));
  if (unit == "%") map["unit"].fail("write 'share' for a value from 0 to 1, or 'percent' for one from 0 to 100");
  return unit;
}

// The function's definition with the comment above it: from a blank line to the brace that closes it.
std::string definition_in(const std::string& source, const Yaml& name) {
  const Strings lines = lines_of(source);
  const auto defines = [&name](const std::string& line) {
    return !line.starts_with(' ') && !line.starts_with("//") && has_text(" " + line, concat(' ', name.text(), '('));
  };
  auto last = std::find_if(lines.begin(), lines.end(), defines);
  if (last == lines.end()) name.fail(concat("the lesson's source defines no function '", name.text(), "'"));
  auto first = last;
  while (first != lines.begin() && !trim(*(first - 1)).empty()) --first;
  for (std::ptrdiff_t depth = 0; last != lines.end();) {
    const std::string& line = *last++;
    depth += std::count(line.begin(), line.end(), '{') - std::count(line.begin(), line.end(), '}');
    if (depth <= 0 && has_text(line, "}")) break;
  }
  return join({first, last}, "\n");
}

class LessonLoader {
 public:
  LessonLoader(const Yaml& file, const Path& folder, Catalog& catalog) : root_(file), catalog_(catalog) {
    lesson_.folder = folder;
  }

  Lesson load() {
    root_.require_schema();
    root_.allow_keys({"schema", "lesson", "order", "title", "text", "program", "source", "recording", "parameter",
                      "given", "steps", "listed", "traced"});
    lesson_.traced = !root_["traced"].is_null() && root_["traced"].flag();
    lesson_.name = root_.at("lesson").text();
    lesson_.title = root_.at("title").text();
    lesson_.text = root_.text_or("text");
    lesson_.program = root_.text_or("program");
    lesson_.listed = root_["listed"].is_null() || root_["listed"].flag();
    lesson_.order = root_["order"].is_null() ? HUGE_VAL : root_["order"].number();
    lesson_.recording = lesson_.folder / root_.text_or("recording", concat("recordings/", lesson_.name, ".wgcap"));
    for (const Yaml& source : root_.at("source").items()) {
      try {
        source_ += read_file(lesson_.sources.emplace_back(lesson_.folder / source.text()), max_source_bytes) + "\n\n";
      } catch (const InputError& error) {
        source.fail(error.what());
      }
    }
    read_parameter(root_.at("parameter"));
    for (const Yaml& name : root_["given"].items()) lesson_.given.insert(metric(name));
    for (const Yaml& step : root_.at("steps").items()) lesson_.steps.push_back(read_step(step));
    const auto predicts = [](const Lesson::Step& step) { return !step.predictions.empty(); };
    if (std::none_of(lesson_.steps.begin(), lesson_.steps.end(), predicts))
      root_.at("steps").fail("no step predicts anything");
    return std::move(lesson_);
  }

 private:
  MetricId metric(const Yaml& name) {
    try {
      return catalog_.metric_id(name.text());
    } catch (const std::invalid_argument& error) {
      name.fail(error.what());
    }
  }

  void need(MetricId id) {
    if (!contains(lesson_.needs, id)) lesson_.needs.push_back(id);
  }
  // A capture holds a kernel's code only if a metric needs it, so request such a metric.
  void need_code() { need(catalog_.metric_id("source__code_size")); }

  std::size_t define(Symbol symbol) {
    visible_[symbol.name] = lesson_.symbols.size();
    lesson_.symbols.push_back(std::move(symbol));
    return lesson_.symbols.size() - 1;
  }

  std::size_t symbol_for(const std::string& name) {
    if (const auto known = visible_.find(name); known != visible_.end()) return known->second;
    if (name.starts_with(listing_prefix)) {
      const std::string opcode = name.substr(listing_prefix.size());
      if (opcode != "instructions" && catalog_.family_of(opcode) == nullptr)
        throw std::invalid_argument(concat("'", name, "' is neither sass.instructions nor sass.OPCODE, as sass.LDG"));
      need_code();
      return define(
          {Symbol::Kind::listing,
           name,
           "inst",
           0,
           {},
           opcode == "instructions" ? "Instructions in the listing" : opcode + " instructions in the listing"});
    }
    if (const std::string hint = did_you_mean(name, keys_of(visible_));
        !hint.empty() && !has_text(name, ".") && !catalog_.find_metric(name)) {
      throw std::invalid_argument(concat("unknown name '", name, "'", hint));
    }
    const MetricId id = catalog_.metric_id(name);
    need(id);
    return define({Symbol::Kind::metric, name, catalog_.metrics[id].unit, id, {}, catalog_.metrics[id].title});
  }

  Formula formula(const Yaml& node) { return formula(node, node.text(), 0); }

  // `text` starts at `offset` within the node's text.
  Formula formula(const Yaml& node, const std::string& text, std::size_t offset) {
    const auto bind = [this](const std::string& name) -> Formula::Binding {
      const std::size_t slot = symbol_for(name);
      return {std::nullopt, slot, Metric{.unit = lesson_.symbols[slot].unit}.scale()};
    };
    try {
      return {text, bind};
    } catch (const FormulaError& error) {
      node.fail(error.what(), offset + error.offset);
    }
  }

  [[nodiscard]] bool is_known_beforehand(MetricId id) const {
    const Metric& metric = catalog_.metrics[id];
    if (lesson_.given.contains(id)) return true;
    if (metric.kind == Metric::Kind::fact)
      return !metric.name.starts_with("launch__timed_") && !metric.name.starts_with("program__");
    if (!metric.is_derived()) return metric.name.starts_with("source__static_") || metric.name == "source__code_size";
    const MetricIds inputs = metric.inputs();
    return std::all_of(inputs.begin(), inputs.end(), [this](MetricId input) { return is_known_beforehand(input); });
  }

  Formula forecast(const Yaml& node) { return known_beforehand(node, formula(node)); }

  Formula known_beforehand(const Yaml& node, Formula result) {
    for (const std::size_t slot : result.slots()) {
      const Symbol& symbol = lesson_.symbols[slot];
      if (symbol.kind != Symbol::Kind::metric || is_known_beforehand(symbol.metric)) continue;
      node.fail(concat("a prediction cannot use '", symbol.name,
                       "', which its own launch measures; 'keep' it in an earlier step, or list a constant of the "
                       "hardware under 'given'"));
    }
    return result;
  }

  Lesson::Prose prose(const Yaml& node, bool before_the_answer) {
    const std::string text = node.is_null() ? "" : node.text();
    Lesson::Prose result;
    std::size_t copied = 0;
    for (std::size_t open = 0; (open = text.find("{=", copied)) != std::string::npos;) {
      const std::size_t close = text.find('}', open);
      if (close == std::string::npos) node.fail("this '{=' has no '}'", open);
      const Strings parts = split(text.substr(open + 2, close - open - 2) + '|', '|');
      Lesson::Quantity number{"", std::string(trim(parts[1])), formula(node, parts[0], open + 2)};
      if (before_the_answer) known_beforehand(node, number.formula);
      if (const auto lone = visible_.find(std::string(trim(parts[0]))); lone != visible_.end() && number.unit.empty())
        number.unit = lesson_.symbols[lone->second].unit;
      result.words.push_back(text.substr(copied, open - copied));
      result.numbers.push_back(std::move(number));
      copied = close + 1;
    }
    result.words.push_back(text.substr(copied));
    return result;
  }

  void add_facts(const Formula& formula, std::vector<std::size_t>& facts, std::set<std::size_t>& seen) const {
    for (const std::size_t slot : formula.slots()) {
      const Symbol& symbol = lesson_.symbols[slot];
      if (symbol.kind == Symbol::Kind::parameter || !seen.insert(slot).second) continue;
      symbol.kind == Symbol::Kind::term ? add_facts(symbol.formula, facts, seen) : facts.push_back(slot);
    }
  }

  // If the formula is just a metric's name, the quantity inherits that metric's title and unit.
  Lesson::Quantity measurement(const Yaml& value, const Yaml* details) {
    Lesson::Quantity quantity{value.text(), "", formula(value)};
    if (const auto id = catalog_.find_metric(value.text())) {
      quantity.title = catalog_.metrics[*id].title;
      quantity.unit = catalog_.metrics[*id].unit;
    }
    if (details != nullptr) {
      quantity.title = details->text_or("title", quantity.title);
      quantity.unit = unit_in(*details, quantity.unit);
    }
    return quantity;
  }

  std::vector<Lesson::Quantity> named(const Yaml& map, Symbol::Kind kind) {
    std::vector<Lesson::Quantity> all;
    for (const auto& [key, body] : map.entries()) {
      body.allow_keys({"title", "unit", "value"});
      if (visible_.contains(key.text()) || catalog_.find_metric(key.text()))
        key.fail(concat("the name '", key.text(), "' is taken"));
      if (lesson_.symbols.size() > most_symbols) key.fail("the lesson has too many names");
      const Yaml& value = body.at("value");
      Lesson::Quantity quantity{body.text_or("title"), unit_in(body, ""),
                                kind == Symbol::Kind::term ? forecast(value) : formula(value)};
      quantity.symbol = define({kind, key.text(), quantity.unit, 0, quantity.formula, quantity.title});
      all.push_back(std::move(quantity));
    }
    return all;
  }

  void read_parameter(const Yaml& node) {
    node.allow_keys({"name", "title", "min", "max", "multiple_of", "values"});
    Lesson::Parameter& parameter = lesson_.parameter;
    parameter = {node.at("name").text(), node.at("title").text(), whole_number(node.at("min")),
                 whole_number(node.at("max")), node["multiple_of"].is_null() ? 1 : whole_number(node["multiple_of"])};
    if (parameter.multiple_of < 1) node["multiple_of"].fail("expected 1 or more");
    try {
      parameter.values = parameter.parse(node.at("values").texts());
    } catch (const std::invalid_argument& error) {
      node.at("values").fail(error.what());
    }
    define({Symbol::Kind::parameter, parameter.name});
  }

  Lesson::Prediction read_prediction(const Yaml& node, bool first) {
    node.allow_keys({"measure", "title", "unit", "predict", "because", "tolerance", "plot", "against", "ask"});
    Lesson::Prediction prediction{measurement(node.at("measure"), &node), forecast(node.at("predict")),
                                  prose(node.at("because"), false)};
    prediction.asked = node["ask"].is_null() ? first : node["ask"].flag();
    for (const std::size_t slot : prediction.predicted.slots()) {
      if (trim(prediction.measured.formula.text()) == lesson_.symbols[slot].name)
        node.at("predict").fail("a prediction cannot use the value that it predicts");
    }
    if (const Yaml& tolerance = node.at("tolerance"); tolerance.text() != "exact") {
      const auto share = Literal::parse(tolerance.text());
      if (!share || !share->percent || !(share->number > 0 && share->number < 100))
        tolerance.fail("expected 'exact', or a percentage between 0% and 100%");
      prediction.tolerance = share->number / 100;
    }
    prediction.plot = !node["plot"].is_null();
    const std::size_t kind = prediction.plot ? node["plot"].choice({"linear", "log", "steps"}) : 0;
    prediction.logarithmic = kind == 1;
    prediction.stairs = kind == 2;
    if (prediction.stairs && node.find("against") != nullptr) node["plot"].fail("steps are drawn over the parameter");
    if (const Yaml* against = node.find("against")) {
      prediction.against = measurement(*against, nullptr);
      if (const auto known = visible_.find(against->text()); known != visible_.end())
        prediction.against->unit = lesson_.symbols[known->second].unit;
    }
    return prediction;
  }

  Lesson::Step read_step(const Yaml& node) {
    node.allow_keys({"title", "text", "kernel", "launch", "helpers", "value", "example", "let", "predictions", "keep",
                     "show", "listing", "illustration", "conclusion", "account", "accesses"});
    const std::string& kernel = node.at("kernel").text();
    Lesson::Step step{node.at("title").text(), node.text_or("launch", kernel), kernel};
    for (const Yaml& helper : node["helpers"].items()) step.source += definition_in(source_, helper) + "\n\n";
    step.source += definition_in(source_, node.at("kernel"));
    if (const Yaml* value = node.find("value")) step.only_value = whole_number(*value);
    if (const Yaml* value = node.find("example")) step.example = whole_number(*value);
    step.terms = named(node["let"], Symbol::Kind::term);
    step.text = prose(node["text"], true);
    step.conclusion = prose(node["conclusion"], false);
    std::set<std::size_t> seen;
    for (const Yaml& item : node["predictions"].items()) {
      const auto& prediction = step.predictions.emplace_back(read_prediction(item, step.predictions.empty()));
      if (prediction.asked) add_facts(prediction.predicted, step.facts, seen);
    }
    step.account = !node["account"].is_null() && node["account"].flag();
    step.accesses = !node["accesses"].is_null() && node["accesses"].flag();
    if (step.accesses) add_once(lesson_.needs, catalog_.metric_id("footprint.read"));  // which starts the address probe
    lesson_.needs_rules = lesson_.needs_rules || step.account;
    for (const Yaml& shown : node["show"].items()) {
      if (shown.is_map()) shown.allow_keys({"title", "unit", "value"});
      step.shown.push_back(shown.is_map() ? measurement(shown.at("value"), &shown) : measurement(shown, nullptr));
    }
    step.listing = !node["listing"].is_null() && node["listing"].flag();
    if (step.listing) need_code();
    if (const Yaml* picture = node.find("illustration")) {
      picture->allow_keys({"slots", "warps", "latency", "chains"});
      step.illustration = {forecast(picture->at("slots")), forecast(picture->at("warps")),
                           forecast(picture->at("latency")), forecast(picture->at("chains"))};
    }
    // Define the kept values last, so that only later steps can use them.
    step.kept = named(node["keep"], Symbol::Kind::kept);
    if (!step.kept.empty() && !step.only_value) node.at("keep").fail("a step that keeps a result needs one 'value'");
    for (const auto& term : step.terms) visible_.erase(lesson_.symbols[term.symbol].name);
    return step;
  }

  const Yaml& root_;
  Catalog& catalog_;
  Lesson lesson_;
  std::string source_;
  std::map<std::string, std::size_t> visible_;
};

}  // namespace

std::string Lesson::Parameter::range_text() const {
  return concat(multiple_of > 1 ? concat("multiples of ", multiple_of) : "whole numbers", " from ", least, " to ",
                most);
}

std::vector<int> Lesson::Parameter::parse(const Strings& words) const {
  std::set<int> all;
  for (const std::string& word : words) {
    const std::size_t dots = word.find("..");
    const auto first = whole_number(word.substr(0, dots));
    const auto last = dots == std::string::npos ? first : whole_number(word.substr(dots + 2));
    if (!first || !last || *first < least || *last > most || *first > *last || *first % multiple_of != 0)
      throw std::invalid_argument(concat(name, " takes ", range_text(), ", not '", word, "'"));
    for (int value = *first; value <= *last && all.size() <= most_values; value += multiple_of) all.insert(value);
  }
  if (all.empty() || all.size() > most_values)
    throw std::invalid_argument(concat(name, " takes from 1 to ", most_values, " values"));
  return {all.begin(), all.end()};
}

Lesson Lesson::read(const Yaml& file, const Path& folder, Catalog& catalog) {
  return LessonLoader(file, folder, catalog).load();
}

}  // namespace warpgauge
