#include <fmt/core.h>

#include "analysis/metrics/units.hpp"
#include "sass/instruction.hpp"
#include "teaching/formats/formats.hpp"
#include "view/account.hpp"
#include "view/text/accesses.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t indent = 2;
constexpr std::size_t plot_height = 12;

void print_prose(Terminal& terminal, const std::string& text) {
  for (const std::string& paragraph : lines_of(text)) {
    if (paragraph.empty()) continue;
    terminal.line();
    terminal.paragraph(indent, paragraph);
  }
}

void print_listing(Terminal& terminal, const StepResult& step) {
  if (step.points[step.example].launch == nullptr) return;
  terminal.line();
  if (step.listing.empty()) return terminal.paragraph(indent, {"There is no listing without nvdisasm.", Tone::dim});
  terminal.paragraph(indent, {concat("The machine code of ", step.points[step.example].launch->name->brief,
                                     ". B: scoreboards waited for; R, W: scoreboards set; S: stall cycles."),
                              Tone::dim});
  std::vector<Terminal::Row> rows;
  for (const Instruction* instruction : step.listing) {
    rows.push_back({{concat(rows.size() + 1), Tone::dim},
                    {Control(instruction->control).text(), Tone::dim},
                    instruction->label.empty() ? "" : instruction->label + ":",
                    instruction->text});
  }
  terminal.table(2 * indent, "rllL", rows);
}

void print_working(Terminal& terminal, const std::string& name, const Lesson::Quantity& quantity,
                   const Formula& formula, const Working& working) {
  const std::string result = working.result.present() ? format_value(working.result, quantity.unit)
                                                      : concat("n/a (", working.result.reason, ")");
  Strings sides;
  for (const std::string& side : {formula.text(), working.filled_in}) {
    if (!contains(sides, side) && !Literal::parse(side)) sides.push_back(side);
  }
  sides.push_back(result);
  terminal.paragraph(2 * indent, join(sides, " = "), {name + " = ", Tone::accent});
}

void print_picture(Terminal& terminal, const SchedulerPicture& picture, const std::string& condition) {
  terminal.line();
  terminal.paragraph(
      indent, {concat("An illustration, not a measurement: one scheduler's warp slots", condition, ", cycle by cycle."),
               Tone::bold});
  const auto is_empty = [](const std::string& slot) { return slot.front() == SchedulerPicture::empty; };
  std::size_t number = 0;
  for (; number < picture.slots.size() && !is_empty(picture.slots[number]); ++number) {
    Terminal::Row row{{fmt::format("    slot {:<3}", number), Tone::dim}};
    for (const char state : picture.slots[number]) {
      if (state == SchedulerPicture::issues) row.emplace_back(" █", Tone::good);
      if (state == SchedulerPicture::eligible) row.emplace_back(" ○", Tone::warning);
      if (state == SchedulerPicture::stalled) row.emplace_back(" ·", Tone::dim);
    }
    terminal.line(row);
  }
  if (number < picture.slots.size())
    terminal.line({{concat("    ", counted(picture.slots.size() - number, "empty slot")), Tone::dim}});
  terminal.paragraph(2 * indent, {"█ issues   ○ eligible, but not selected   · stalled", Tone::dim});
}

Terminal::Cell verdict_cell(const CheckedPrediction& comparison) {
  if (comparison.agreement == Agreement::agrees) return {"agrees", Tone::good};
  if (comparison.agreement == Agreement::disagrees) return {"DISAGREES", Tone::error};
  if (comparison.agreement == Agreement::not_recorded) return {"not recorded; it needs a GPU", Tone::dim};
  return {std::string((comparison.measured.present() ? comparison.predicted : comparison.measured).reason),
          Tone::warning};
}

std::string difference_text(const CheckedPrediction& comparison) {
  if (!comparison.difference) return "";
  return *comparison.difference == 0 ? "0" : fmt::format("{:+.1f}%", 100 * *comparison.difference);
}

// Neighbouring values with the same figures share a row.
void print_comparisons(Terminal& terminal, const Lesson& lesson, const StepResult& step, std::size_t index) {
  const Lesson::Prediction& prediction = step.step->predictions[index];
  const bool sweeps = !step.step->only_value;
  std::vector<Terminal::Row> rows{
      Terminal::header({sweeps ? lesson.parameter.name : "", prediction.against ? prediction.against->title : "",
                        "predicted", "measured", "difference"})};
  const StepResult::Point* first = nullptr;
  for (const auto& point : step.points) {
    const CheckedPrediction& now = point.comparisons[index];
    if (first != nullptr && now.agreement == Agreement::agrees && !prediction.against &&
        (&point - 1)->value + lesson.parameter.multiple_of == point.value &&
        first->comparisons[index].agreement == Agreement::agrees &&
        first->comparisons[index].predicted.number == now.predicted.number &&
        first->comparisons[index].measured.number == now.measured.number) {
      rows.back().front().text = concat(first->value, "..", point.value);
      continue;
    }
    first = &point;
    rows.push_back({sweeps ? concat(point.value) : "",
                    prediction.against ? format_value(now.x, prediction.against->unit) : "",
                    format_value(now.predicted, prediction.measured.unit),
                    format_value(now.measured, prediction.measured.unit), difference_text(now), verdict_cell(now)});
  }
  terminal.line();
  terminal.table(2 * indent, "rrrrrL", rows);
}

void print_plot(Terminal& terminal, const StepPlot& data) {
  Plot plot(data.x, data.y, terminal.width(), plot_height);
  plot.curve([&data](double at) { return data.predicted_at(at); });
  for (const auto& [at, comparison] : data.points)
    plot.mark(at, comparison->measured.number, comparison->agreement == Agreement::agrees ? "●" : "✗");
  terminal.line();
  plot.print(terminal, indent);
  terminal.paragraph(2 * indent, {"line: predicted   ● measured   ✗ measured, and disagrees", Tone::dim});
}

void print_shown(Terminal& terminal, const Lesson& lesson, const StepResult& step) {
  const auto& shown = step.step->shown;
  const bool sweeps = !step.step->only_value;
  std::vector<Terminal::Row> rows{Terminal::header({sweeps ? lesson.parameter.name : ""})};
  for (const auto& quantity : shown) rows.front().emplace_back(quantity.title, Tone::dim);
  for (const auto& point : step.points) {
    rows.push_back({sweeps ? concat(point.value) : ""});
    for (std::size_t i = 0; i < shown.size(); ++i)
      rows.back().emplace_back(format_value(point.shown[i], shown[i].unit));
  }
  terminal.line();
  terminal.paragraph(indent, {"Also measured", Tone::bold});
  terminal.table(2 * indent, "r" + std::string(shown.size(), 'L'), rows);
}

void print_accesses(Terminal& terminal, const Lesson& lesson, const StepResult& step, const Drawing& draw) {
  const LaunchReport* launch = step.points[step.example].launch;
  if (launch == nullptr) return;
  const AccessesView view(*launch);
  if (view.accesses.empty()) return;
  terminal.line();
  terminal.paragraph(indent, {"One warp's addresses" + at_example(lesson, step), Tone::bold});
  terminal.paragraph(2 * indent, view.accesses.front().sentence);
  draw.lanes ? draw.lanes(view.accesses.front().pictures)
             : print_lanes(terminal, 2 * indent, view.accesses.front().pictures);
}

}  // namespace

void print_lesson_list(Terminal& terminal, const Course& course) {
  std::vector<Terminal::Row> rows{Terminal::header({"lesson", "about", "sweeps"})};
  for (const Lesson& lesson : course.lessons) {
    if (lesson.listed) rows.push_back({{lesson.name, Tone::bold}, lesson.title, lesson.parameter.name});
  }
  terminal.table(0, "lLl", rows);
  terminal.line();
  for (const Lab& lab : course.labs)
    terminal.paragraph(0, concat(lab.title, " (", join(lab.lessons, ", "), ")."), {lab.name + ": ", Tone::bold});
  terminal.paragraph(0, "Take one with 'warpgauge lesson NAME'; add --predict to give your own answers first.");
}

std::vector<Strings> step_facts(const Lesson& lesson, const StepResult& step) {
  std::vector<Strings> facts;
  if (const LaunchReport* launch = step.points[step.example].launch)
    facts.push_back({"Grid x block" + at_example(lesson, step), format_shape(*launch->launch)});
  for (std::size_t i = 0; i < step.facts.size(); ++i) {
    const Lesson::Symbol& symbol = lesson.symbols[step.step->facts[i]];
    std::string title = symbol.title.empty() ? symbol.name : symbol.title;
    title[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(title[0])));
    facts.push_back({title, format_value(step.facts[i], symbol.unit)});
  }
  return facts;
}

std::string score_text(const Score& score) {
  return fmt::format(
      "Your score: {} of {}{}.", score.correct, score.asked,
      score.answered < score.asked ? fmt::format(", with {} not answered", score.asked - score.answered) : "");
}

void print_lesson_opening(Terminal& terminal, const LessonResult& result) {
  const DeviceInfo& device = result.report.capture.devices.front();
  const std::string gpu = concat(device.name, " (", device.chip, ")");
  terminal.paragraph(0, {result.lesson.title, Tone::bold}, {result.lesson.name + ": ", Tone::bold});
  if (result.why_recorded) {
    terminal.paragraph(
        0, {concat("This is a recording from ", gpu, ", not a live run: ", *result.why_recorded), Tone::warning});
  } else {
    terminal.paragraph(0, {concat("Measured live on ", gpu, "."), Tone::dim});
  }
  print_prose(terminal, result.lesson.text);
}

void print_step_kernel(Terminal& terminal, const LessonResult& result, const StepResult& step) {
  terminal.heading(concat(&step - result.steps.data() + 1, ". ", step.step->title));
  print_prose(terminal, step.text);
  terminal.line();
  for (const std::string& line : lines_of(step.step->source))
    terminal.line({"    ", {line, trim(line).starts_with("//") ? Tone::dim : Tone::accent}});
  terminal.line();
  for (const Strings& fact : step_facts(result.lesson, step))
    terminal.paragraph(2 * indent, fact[1], {fact[0] + ": ", Tone::dim});
  if (step.step->listing) print_listing(terminal, step);
}

void print_verdicts(Terminal& terminal, const StepResult& step) {
  for (const Question& question : step.questions) {
    if (!question.answer) continue;
    const bool measured = question.measured.present();
    terminal.line();
    terminal.paragraph(
        indent,
        concat(question.title, ". You said ", format_quantity(question.answer->number, question.unit),
               measured ? "; the GPU says " : "; the derivation says ",
               format_value(measured ? question.measured : question.predicted, question.unit), "."),
        question.answer->correct ? Terminal::Cell("Right: ", Tone::good) : Terminal::Cell("Wrong: ", Tone::error));
  }
}

void print_step_answer(Terminal& terminal, const LessonResult& result, const StepResult& step, const Drawing& draw) {
  const Lesson& lesson = result.lesson;
  const Lesson::Step& plan = *step.step;
  if (!plan.terms.empty()) {
    terminal.line();
    terminal.paragraph(indent, {"Working it out" + at_example(lesson, step), Tone::bold});
  }
  for (std::size_t i = 0; i < plan.terms.size(); ++i) {
    const Lesson::Quantity& term = plan.terms[i];
    if (!term.title.empty()) terminal.paragraph(2 * indent, {term.title, Tone::dim});
    print_working(terminal, lesson.symbols[term.symbol].name, term, term.formula, step.terms[i]);
  }
  if (step.picture) print_picture(terminal, *step.picture, at_example(lesson, step));
  if (!step.streams.empty()) {
    terminal.line();
    terminal.paragraph(
        indent, {concat("The timeline", at_example(lesson, step), ", from the first kernel to the last:"), Tone::bold});
    for (const auto& [title, shares] : step.streams)
      terminal.line({concat("    ", title, "  "), {columns_of(shares), Tone::accent}});
  }
  for (std::size_t i = 0; i < plan.predictions.size(); ++i) {
    const Lesson::Prediction& prediction = plan.predictions[i];
    terminal.line();
    terminal.paragraph(
        indent,
        {prediction.tolerance > 0 ? fmt::format("(within {:g}%)", 100 * prediction.tolerance) : "(exact)", Tone::dim},
        {prediction.measured.title + " ", Tone::bold});
    terminal.paragraph(2 * indent, step.derivations[i]);
    print_working(terminal, "predicted" + at_example(lesson, step), prediction.measured, prediction.predicted,
                  step.predictions[i]);
    terminal.paragraph(2 * indent, prediction.measured.formula.text(), {"measured as ", Tone::accent});
    print_comparisons(terminal, lesson, step, i);
    if (const auto plot = prediction.plot ? StepPlot::of(lesson, step, i) : std::nullopt)
      draw.plot ? draw.plot(*plot) : print_plot(terminal, *plot);
  }
  for (std::size_t i = 0; i < plan.kept.size(); ++i) {
    const Lesson::Quantity& kept = plan.kept[i];
    terminal.line();
    terminal.paragraph(indent, {"Measured, for the steps below: " + kept.title, Tone::bold});
    print_working(terminal, lesson.symbols[kept.symbol].name, kept, kept.formula, {kept.formula.text(), step.kept[i]});
  }
  if (!plan.shown.empty()) print_shown(terminal, lesson, step);
  if (const LaunchReport* launch = step.points[step.example].launch;
      plan.account && launch != nullptr && !launch->time_account.empty()) {
    terminal.line();
    terminal.paragraph(indent, {"Its time account" + at_example(lesson, step), Tone::bold});
    terminal.paragraph(2 * indent, AccountView(result.report, *launch).sentence());
  }
  if (plan.accesses) print_accesses(terminal, lesson, step, draw);
  print_prose(terminal, step.conclusion);
}

void print_lesson_closing(Terminal& terminal, const LessonResult& result, bool with_score) {
  const std::size_t agree = result.count(Agreement::agrees);
  const std::size_t disagree = result.count(Agreement::disagrees);
  const std::size_t unknown = result.count(Agreement::unknown);
  terminal.heading("Result");
  if (with_score) terminal.paragraph(indent, {score_text(result.score()), Tone::bold});
  terminal.paragraph(indent,
                     {concat("The lesson's own predictions that agree with the measurement: ", agree, " of ",
                             agree + disagree + unknown, ".", disagree > 0 ? concat(" Disagree: ", disagree, ".") : "",
                             unknown > 0 ? concat(" Could not be compared: ", unknown, ".") : ""),
                      disagree + unknown > 0 ? Tone::warning : Tone::good});
  const Lesson::Parameter& parameter = result.lesson.parameter;
  terminal.paragraph(indent, {concat("--values changes ", parameter.name, ", the ", parameter.title, ": ",
                                     parameter.range_text(), "."),
                              Tone::dim});
}

}  // namespace warpgauge
