#include "teaching/sitting.hpp"

#include <fmt/core.h>

#include <cmath>
#include <random>

#include "analysis/metrics/units.hpp"
#include "sass/instruction.hpp"

namespace warpgauge {
namespace {

using Symbol = Lesson::Symbol;
using Kept = std::map<std::size_t, Value>;
using Launches = std::map<int, const LaunchReport*>;  // the launches of one step, by parameter value

// Even an "exact" prediction allows this relative error, for the rounding of a division.
constexpr double rounding = 1e-12;

std::vector<int> values_of(const Lesson::Step& step, const std::vector<int>& values) {
  return step.only_value ? std::vector{*step.only_value} : values;
}

// The kernel's instructions up to its last EXIT; the rest is padding.
std::vector<const Instruction*> listing_of(const LaunchReport& launch) {
  std::vector<const Instruction*> listing;
  if (!launch.source) return listing;
  for (const auto& row : launch.source->code->rows) {
    if (row.function->name == launch.launch->mangled) listing.push_back(row.instruction);
  }
  while (!listing.empty() && opcode_of(listing.back()->text) != "EXIT") listing.pop_back();
  return listing;
}

// Evaluates the lesson's symbols and formulas at one value of its parameter.
class StepScope {
 public:
  StepScope(const Lesson& lesson, Kept kept, int value, const Launches& launches)
      : launch(launches.contains(value) ? launches.at(value) : nullptr),
        lesson_(lesson),
        launches_(launches),
        value_(value),
        known_(std::move(kept)) {}

  Value measure(const Formula& formula) {
    return launch != nullptr ? evaluate(formula) : Value::missing(Absence::not_collected, "not recorded");
  }

  std::string fill(const Lesson::Prose& prose) {
    std::string text = prose.words.front();
    for (std::size_t i = 0; i < prose.numbers.size(); ++i)
      text += format_value(evaluate(prose.numbers[i].formula), prose.numbers[i].unit) + prose.words[i + 1];
    return text;
  }

  Value evaluate(const Formula& formula) {
    return formula.evaluate([this](std::size_t slot) -> const Value& { return lookup(slot); });
  }

  Working work(const Formula& formula) {
    const auto text_of = [this](std::size_t slot) -> std::string {
      const Value& value = lookup(slot);
      if (!value.present()) return "n/a";
      const bool whole = value.number == std::floor(value.number) && std::abs(value.number) < 1e9;
      return whole ? fmt::format("{:.0f}", value.number) : fmt::format("{:.4g}", value.number);
    };
    return {formula.filled_in(text_of), evaluate(formula)};
  }

  const Value& lookup(std::size_t slot) {
    if (!known_.contains(slot)) known_.emplace(slot, derive(lesson_.symbols[slot]));
    return known_.at(slot);
  }

  const LaunchReport* const launch;

 private:
  // Without a launch, only what does not depend on the parameter is known.
  Value derive(const Symbol& symbol) {
    if (symbol.kind == Symbol::Kind::parameter) return Value::of(value_);
    if (symbol.kind != Symbol::Kind::metric && symbol.kind != Symbol::Kind::listing) return evaluate(symbol.formula);
    if (launch != nullptr) return read(symbol, *launch);
    Value first = read(symbol, *launches_.begin()->second);
    const bool of_hardware = symbol.name.starts_with("device__") ||
                             (symbol.kind == Symbol::Kind::metric && lesson_.given.contains(symbol.metric));
    const bool constant =
        launches_.size() > 1 && std::all_of(launches_.begin(), launches_.end(), [&](const auto& other) {
          return read(symbol, *other.second).number == first.number;
        });
    return of_hardware || constant
               ? first
               : Value::missing(Absence::not_collected, symbol.name + " was not recorded for this value");
  }

  static Value read(const Symbol& symbol, const LaunchReport& from) {
    if (symbol.kind == Symbol::Kind::metric) return from.metrics->value(symbol.metric);
    const auto listing = listing_of(from);
    if (listing.empty()) return Value::missing(Absence::not_collected, symbol.name + " needs nvdisasm's listing");
    const std::string opcode = symbol.name.substr(listing_prefix.size());
    return Value::of(static_cast<double>(std::count_if(listing.begin(), listing.end(), [&](const Instruction* i) {
      return opcode == "instructions" || opcode_of(i->text) == opcode;
    })));
  }

  const Lesson& lesson_;
  const Launches& launches_;
  int value_;
  Kept known_;
};

CheckedPrediction compare(const Lesson::Prediction& prediction, StepScope& scope, int value) {
  CheckedPrediction result{scope.evaluate(prediction.predicted), scope.measure(prediction.measured.formula),
                           prediction.against ? scope.evaluate(prediction.against->formula) : Value::of(value)};
  if (scope.launch == nullptr) result.agreement = Agreement::not_recorded;
  if (!result.predicted.present() || !result.measured.present()) return result;
  const double gap = result.measured.number - result.predicted.number;
  const double size = std::abs(result.predicted.number);
  if (size > 0 || gap == 0) result.difference = gap == 0 ? 0 : gap / size;
  result.agreement =
      std::abs(gap) <= (prediction.tolerance + rounding) * size ? Agreement::agrees : Agreement::disagrees;
  return result;
}

// Simulates a warp scheduler. In each cycle, the eligible warp that has waited longest issues. Each instruction depends
// on the one that its warp issued `chains` instructions earlier.
std::optional<SchedulerPicture> illustrate(const Lesson::Illustration& model, StepScope& scope) {
  constexpr std::size_t cycles = 24;
  constexpr double largest = 64;
  const auto whole = [&scope](const Formula& formula) {
    const Value value = scope.evaluate(formula);
    return value.present() && value.number >= 1 && value.number <= largest ? static_cast<std::size_t>(value.number) : 0;
  };
  const std::size_t slots = whole(model.slots);
  const std::size_t latency = whole(model.latency);
  const std::size_t chains = whole(model.chains);
  std::vector<std::vector<std::size_t>> issued(std::min(slots, whole(model.warps)));
  if (issued.empty() || latency == 0 || chains == 0) return std::nullopt;

  SchedulerPicture picture{Strings(slots, std::string(cycles, SchedulerPicture::empty))};
  const auto idle_since = [&issued](std::size_t warp) { return issued[warp].empty() ? 0 : issued[warp].back() + 1; };
  for (std::size_t cycle = 0; cycle < cycles; ++cycle) {
    std::optional<std::size_t> chosen;
    for (std::size_t warp = 0; warp < issued.size(); ++warp) {
      const auto& past = issued[warp];
      const bool ready = past.size() < chains || past[past.size() - chains] + latency <= cycle;
      picture.slots[warp][cycle] = ready ? SchedulerPicture::eligible : SchedulerPicture::stalled;
      if (ready && (!chosen || idle_since(warp) < idle_since(*chosen))) chosen = warp;
    }
    if (!chosen) continue;
    picture.slots[*chosen][cycle] = SchedulerPicture::issues;
    issued[*chosen].push_back(cycle);
  }
  return picture;
}

Launches launches_of(const Report& report, const Lesson::Step& step) {
  const Strings& command = report.capture.command;
  if (command.size() != report.launches.size() + 1) {
    throw MeasureError(concat("the lesson's program must launch one kernel for each argument, but made ",
                              counted(report.launches.size(), "launch"), " for ",
                              counted(std::max<std::size_t>(command.size(), 1) - 1, "argument")));
  }
  const std::string prefix = step.launch + "=";
  Launches launches;
  for (const LaunchReport& launch : report.launches) {
    const std::string& word = command[launch.id + 1];
    const auto value = word.starts_with(prefix) ? parse_number(word.substr(prefix.size())) : std::nullopt;
    if (!value || std::abs(*value) > 1e9) continue;
    if (launch.name->function != step.kernel)
      throw MeasureError(concat("'", word, "' launched ", launch.name->brief, ", but the lesson shows ", step.kernel));
    launches.emplace(static_cast<int>(*value), &launch);
  }
  if (launches.empty() || (step.only_value && !launches.contains(*step.only_value)))
    throw MeasureError(concat("the recording lacks the launches of the step '", step.title, "'; record it again"));
  return launches;
}

int example_of(const Lesson::Step& step, std::vector<int> values, const Launches& launches, const std::string& seed) {
  const auto is_recorded = [&launches](int value) { return launches.contains(value); };
  if (std::any_of(values.begin(), values.end(), is_recorded)) std::erase_if(values, std::not_fn(is_recorded));
  if (!seed.empty()) return values[std::mt19937_64(hash_bytes(seed + step.title))() % values.size()];
  return step.example && contains(values, *step.example) ? *step.example : values[values.size() / 2];
}

void work_example(StepResult& result, StepScope& scope) {
  const Lesson::Step& step = *result.step;
  result.text = scope.fill(step.text);
  result.conclusion = scope.fill(step.conclusion);
  for (const std::size_t slot : step.facts) result.facts.push_back(scope.lookup(slot));
  for (const auto& term : step.terms) result.terms.push_back(scope.work(term.formula));
  for (const auto& prediction : step.predictions) {
    result.predictions.push_back(scope.work(prediction.predicted));
    result.derivations.push_back(scope.fill(prediction.derivation));
  }
  for (const auto& kept : step.kept) result.kept.push_back(scope.evaluate(kept.formula));
  if (step.listing && scope.launch != nullptr) result.listing = listing_of(*scope.launch);
  if (step.illustration) result.picture = illustrate(*step.illustration, scope);
}

void add_questions(StepResult& result, const Lesson& lesson, std::size_t& number) {
  constexpr double tolerance_for_rounding = 0.005;
  const StepResult::Point& example = result.points[result.example];
  for (std::size_t i = 0; i < example.comparisons.size(); ++i) {
    const Lesson::Prediction& prediction = result.step->predictions[i];
    const CheckedPrediction& values = example.comparisons[i];
    if (!prediction.asked) continue;
    const std::string id = concat(lesson.name, '.', ++number);
    if (!values.predicted.present() && !values.measured.present()) continue;
    const double tolerance = std::max(prediction.tolerance, tolerance_for_rounding);
    const std::string& unit = prediction.measured.unit;
    const std::string text =
        fmt::format("{}{} ({}{}within {:g}%)?", prediction.measured.title, at_example(lesson, result),
                    unit == "share" ? "%" : unit, unit.empty() ? "" : "; ", 100 * tolerance);
    result.questions.push_back(
        {id, prediction.measured.title, text, unit, tolerance, values.predicted, values.measured, i});
  }
}

void add_stairs(StepResult& result, const Lesson& lesson, const Kept& kept, const Launches& launches) {
  constexpr std::int64_t most_stairs = 1024;
  const int first = result.points.front().value;
  const int step = lesson.parameter.multiple_of;
  const std::int64_t count = (std::int64_t{result.points.back().value} - first) / step;
  for (const auto& prediction : result.step->predictions) {
    auto& stairs = result.stairs.emplace_back();
    for (int i = 0; prediction.stairs && count <= most_stairs && i <= count; ++i) {
      const Value value = StepScope(lesson, kept, first + i * step, launches).evaluate(prediction.predicted);
      if (value.present()) stairs[first + i * step] = value.number;
    }
  }
}

}  // namespace

Strings lesson_arguments(const Lesson& lesson, const std::vector<int>& values) {
  Strings words;
  for (const Lesson::Step& step : lesson.steps) {
    for (const int value : values_of(step, values)) {
      if (const std::string word = concat(step.launch, '=', value); !contains(words, word)) words.push_back(word);
    }
  }
  return words;
}

std::string at_example(const Lesson& lesson, const StepResult& step) {
  return step.step->only_value ? "" : concat(" with ", lesson.parameter.name, " = ", step.points[step.example].value);
}

LessonResult::LessonResult(const Lesson& taught, const std::vector<int>& values, const Report& measured,
                           const std::string& seed)
    : lesson(taught), report(measured) {
  Kept kept;
  std::size_t questions = 0;
  for (const Lesson::Step& step : lesson.steps) {
    StepResult& result = steps.emplace_back(StepResult{&step});
    const Launches launches = launches_of(report, step);
    const std::vector<int> own = values_of(step, values);
    const int example = example_of(step, own, launches, seed);
    for (const int value : own) {
      StepScope scope(lesson, kept, value, launches);
      auto& point = result.points.emplace_back(StepResult::Point{value, scope.launch});
      for (const auto& prediction : step.predictions) point.comparisons.push_back(compare(prediction, scope, value));
      for (const auto& shown : step.shown) point.shown.push_back(scope.measure(shown.formula));
      if (value != example) continue;
      result.example = result.points.size() - 1;
      work_example(result, scope);
    }
    if (lesson.traced)
      result.streams = chart_of_range(report.catalog, report.capture, concat(step.launch, '=', example));
    add_questions(result, lesson, questions);
    add_stairs(result, lesson, kept, launches);
    for (std::size_t i = 0; i < step.kept.size(); ++i) kept[step.kept[i].symbol] = result.kept[i];
  }
}

Score LessonResult::score() const {
  Score score;
  for (const StepResult& step : steps) {
    for (const Question& question : step.questions)
      score += {question.answer && question.answer->correct ? 1U : 0U, question.answer ? 1U : 0U, 1};
  }
  return score;
}

Score Sitting::score() const {
  Score score;
  for (const LessonResult& lesson : lessons) score += lesson.score();
  return score;
}

std::size_t LessonResult::count(Agreement agreement) const {
  std::size_t total = 0;
  for (const StepResult& step : steps) {
    for (const auto& point : step.points) {
      for (const CheckedPrediction& comparison : point.comparisons) total += comparison.agreement == agreement ? 1 : 0;
    }
  }
  return total;
}

}  // namespace warpgauge
