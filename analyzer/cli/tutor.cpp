#include <unistd.h>

#include <iostream>

#include "cli/teaching.hpp"
#include "teaching/formats/formats.hpp"

namespace warpgauge {
namespace {

void ask(Question& question) {
  while (std::cin && !question.answer) {
    write_all(STDERR_FILENO, concat("\n  Your prediction: ", printable(question.text), " "));
    std::string line;
    std::getline(std::cin, line);
    if (!std::cin || isatty(STDIN_FILENO) == 0) write_all(STDERR_FILENO, "\n");
    if (trim(line).empty()) return;
    question.answer = question.judge(line);
    if (question.answer) return;
    write_all(STDERR_FILENO, concat("  ", question.refusal(line), " Enter skips the question.\n"));
  }
}

}  // namespace

void teach(Sitting& sitting, bool predict, const Path& answers, const OutputOptions& output) {
  const bool text_on_stdout = output.format == Format::text && output.log_file.empty();
  Terminal terminal(style_of(output));
  std::string whole;
  // The student must see the lesson, wherever the report goes.
  const auto show = [&] {
    const std::string part = terminal.take();
    if (text_on_stdout) return write_output(output, part);
    if (predict) write_all(STDERR_FILENO, part);
    whole += part;
  };
  const auto save = [&] {
    if (!answers.empty()) write_file(answers, render_answers_json(sitting));
  };
  for (LessonResult& result : sitting.lessons) {
    if (&result != sitting.lessons.data()) terminal.line();
    print_lesson_opening(terminal, result);
    for (StepResult& step : result.steps) {
      print_step_kernel(terminal, result, step);
      show();
      for (Question& question : step.questions) {
        if (predict) ask(question);
        if (question.answer) save();
      }
      print_verdicts(terminal, step);
      print_step_answer(terminal, result, step);
    }
    print_lesson_closing(terminal, result, predict);
  }
  if (predict && sitting.lessons.size() > 1) {
    terminal.heading(sitting.lab.title);
    terminal.paragraph(2, {score_text(sitting.score()), Tone::bold});
  }
  show();
  save();
  if (!answers.empty()) say(concat("your answers are in ", answers.string()));
  if (!text_on_stdout) write_output(output, output.format == Format::json ? render_lesson_json(sitting) : whole);
}

}  // namespace warpgauge
