#pragma once

#include "teaching/formats/step_plot.hpp"
#include "view/accesses.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

void print_lesson_list(Terminal& terminal, const Course& course);

// A lesson is printed in parts, so that the student can be asked between a step's kernel and its answer.
void print_lesson_opening(Terminal& terminal, const LessonResult& result);
void print_step_kernel(Terminal& terminal, const LessonResult& result, const StepResult& step);
void print_verdicts(Terminal& terminal, const StepResult& step);
// Plots and accesses are drawn in characters, unless these functions take them.
struct Drawing {
  std::function<void(const StepPlot&)> plot;
  std::function<void(const std::vector<LanePicture>&)> lanes;
};
void print_step_answer(Terminal& terminal, const LessonResult& result, const StepResult& step,
                       const Drawing& draw = {});
void print_lesson_closing(Terminal& terminal, const LessonResult& result, bool with_score);
// What a student needs to know for the step's questions: titles and values.
std::vector<Strings> step_facts(const Lesson& lesson, const StepResult& step);
std::string score_text(const Score& score);

std::string render_lesson_list_json(const Course& course);
std::string render_lesson_json(const Sitting& sitting);
// The file that a student hands in; docs/teaching.md describes it.
std::string render_answers_json(const Sitting& sitting);

// The key is the handout with its answers and explanations. The HTML handout reveals them step by step.
std::string render_handout_markdown(const Sitting& sitting, bool key);
std::string render_handout_html(const Sitting& sitting, bool key);

}  // namespace warpgauge
