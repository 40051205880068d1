#include <nlohmann/json.hpp>

#include "analysis/metrics/units.hpp"
#include "teaching/formats/formats.hpp"
#include "view/html/accesses.hpp"
#include "view/html/page.hpp"
#include "view/text/markdown_parts.hpp"

namespace warpgauge {
namespace {

using nlohmann::json;

constexpr const char* how_to_answer =
    "Calculate each number from the kernel and the facts above its question. Write it as 12, 3/8, 37.5%, 4x or 11.6 "
    "TFLOP/s.";

constexpr std::size_t explanation_width = 92;

std::string printed_so_far(Terminal& terminal) {
  const std::string text = terminal.take();
  return text.substr(std::min(text.find_first_not_of('\n'), text.size()));
}

// The working, tables and plots, as a terminal shows them.
std::string explanation_of(const LessonResult& result, const StepResult& step) {
  Terminal terminal({.width = explanation_width});
  print_step_answer(terminal, result, step);
  return printed_so_far(terminal);
}

json plot_data(const StepPlot& plot) {
  constexpr int curve_steps = 240;
  const auto axis_data = [](const Plot::Axis& axis, const std::string& title) {
    return json{
        {"low", axis.low}, {"high", axis.high}, {"log", axis.logarithmic}, {"title", title}, {"ticks", json::array()}};
  };
  json data{{"x", axis_data(plot.x, plot.x.unit)}, {"y", axis_data(plot.y, plot.title)}, {"curve", json::array()}};
  for (const double tick : plot.x.ticks()) data["x"]["ticks"].push_back({tick, Plot::Axis::number_at(tick)});
  for (const double tick : plot.y.ticks()) data["y"]["ticks"].push_back({tick, format_quantity(tick, plot.y.unit)});
  for (int step = 0; step <= curve_steps; ++step) {
    const double at = plot.x.value_at(static_cast<double>(step) / curve_steps);
    const double value = plot.predicted_at(at);
    if (const double share = plot.y.share_of(value); share >= 0 && share <= 1) data["curve"].push_back({at, value});
  }
  for (const auto& [at, comparison] : plot.points)
    data["marks"].push_back({at, comparison->measured.number, comparison->agreement == Agreement::agrees});
  return data;
}

// The same with each plot as data, between the texts.
json explanation_data(const LessonResult& result, const StepResult& step) {
  Terminal terminal({.width = explanation_width});
  json parts = json::array();
  const auto add_text = [&] {
    if (const std::string text = printed_so_far(terminal); !text.empty()) parts.push_back(replace_all(text, "`", ""));
  };
  const auto add_drawing = [&](json data) {
    add_text();
    parts.push_back(std::move(data));
  };
  print_step_answer(terminal, result, step,
                    {[&](const StepPlot& plot) { add_drawing(plot_data(plot)); },
                     [&](const std::vector<LanePicture>& pictures) { add_drawing(lane_pictures_data(pictures)); }});
  add_text();
  return parts;
}

json facts_data(const Lesson& lesson, const StepResult& step) {
  json facts = json::array();
  for (const Strings& fact : step_facts(lesson, step)) facts.push_back({{"title", fact[0]}, {"value", fact[1]}});
  // The step's symbols come last, after the launch's shape.
  const std::vector<std::size_t>& symbols = step.step->facts;
  for (std::size_t from = 0; from < lesson.steps.size(); ++from) {
    for (const Lesson::Quantity& kept : lesson.steps[from].kept) {
      if (const auto at = std::find(symbols.begin(), symbols.end(), kept.symbol); at != symbols.end())
        (*(facts.end() - (symbols.end() - at)))["from"] = from;
    }
  }
  return facts;
}

Strings listing_of(const StepResult& step) {
  Strings lines;
  for (const Instruction* instruction : step.listing)
    lines.push_back(concat(lines.size() + 1, "  ", instruction->text));
  return lines;
}

std::string recorded_on(const LessonResult& result) {
  return concat("The measurements were recorded on ", result.report.capture.devices.front().name, '.');
}

// What stands between two backticks is code, and stays as it is.
std::string with_code_spans(const std::string& line) {
  const Strings parts = split(line, '`');
  if (parts.size() % 2 == 0 || has_text(line, "``")) return markdown::escaped(line);
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i)
    result += i % 2 == 1 ? concat('`', printable(parts[i]), '`') : markdown::escaped(parts[i]);
  return result;
}

std::string paragraphs(const std::string& text) {
  std::string result;
  for (const auto& line : lines_of(text)) result += line.empty() ? "" : concat('\n', with_code_spans(line), '\n');
  return result;
}

std::string step_markdown(const LessonResult& result, const StepResult& step, bool key) {
  std::string text = concat("\n### ", &step - result.steps.data() + 1, ". ", markdown::escaped(step.step->title), '\n',
                            paragraphs(step.text), markdown::code_block("The kernel:", lines_of(step.step->source)),
                            markdown::code_block("Its machine code:", listing_of(step)),
                            markdown::table({"Given", "Value"}, step_facts(result.lesson, step)));
  std::vector<Strings> rows;
  for (const Question& question : step.questions) {
    rows.push_back({question.id, question.text, key ? format_value(question.predicted, question.unit) : ""});
    if (key) rows.back().push_back(format_value(question.measured, question.unit));
  }
  if (!key) return text + markdown::table({"Question", "", "Your answer"}, rows);
  return text + markdown::table({"Question", "", "Derived", "Measured"}, rows) +
         markdown::code_block("Why:", lines_of(explanation_of(result, step)));
}

json step_data(const LessonResult& result, const StepResult& step) {
  json questions = json::array();
  for (const Question& question : step.questions) {
    json values = json::array();
    for (const Value* value : {&question.measured, &question.predicted}) {
      if (value->present()) values.push_back(value->number);
    }
    questions.push_back({{"id", question.id},
                         {"title", question.title},
                         {"text", question.text},
                         {"unit", question.unit},
                         {"tolerance", question.tolerance},
                         {"values", values},
                         {"refusal", question.refusal("")},
                         {"solution", concat("Derived: ", format_value(question.predicted, question.unit),
                                             ". Measured: ", format_value(question.measured, question.unit), '.')}});
  }
  return {{"title", step.step->title},
          {"text", step.text},
          {"source", step.step->source},
          {"listing", join(listing_of(step), "\n")},
          {"questions", questions},
          {"facts", facts_data(result.lesson, step)},
          {"explanation", explanation_data(result, step)}};
}

}  // namespace

std::string render_handout_markdown(const Sitting& sitting, bool key) {
  std::string text =
      concat("# ", markdown::escaped(sitting.lab.title), key ? ": the key\n" : "\n", paragraphs(sitting.lab.text),
             paragraphs(key ? "An answer is right if it is within its tolerance of either value." : how_to_answer));
  if (!key) text += concat("\nName: ", markdown::escaped(sitting.student), '\n');
  if (!sitting.seed.empty()) text += concat("\nSeed: ", markdown::escaped(sitting.seed), '\n');
  for (const LessonResult& result : sitting.lessons) {
    text += concat("\n## ", markdown::escaped(result.lesson.title), '\n', paragraphs(result.lesson.text),
                   paragraphs(recorded_on(result)));
    for (const StepResult& step : result.steps) text += step_markdown(result, step, key);
  }
  return text;
}

std::string render_handout_html(const Sitting& sitting, bool key) {
  json data{{"lab", sitting.lab.name},
            {"title", sitting.lab.title},
            {"text", concat(sitting.lab.text, '\n', how_to_answer)},
            {"student", sitting.student},
            {"seed", sitting.seed},
            {"key", key}};
  for (const LessonResult& result : sitting.lessons) {
    json lesson{{"title", result.lesson.title}, {"text", concat(result.lesson.text, '\n', recorded_on(result))}};
    for (const StepResult& step : result.steps) lesson["steps"].push_back(step_data(result, step));
    data["lessons"].push_back(lesson);
  }
  return html_page("handout", {{"handout", std::move(data)}});
}

}  // namespace warpgauge
