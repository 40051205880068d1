#pragma once

#include "analysis/lesson.hpp"
#include "render/terminal.hpp"

namespace warpgauge {

void print_lesson_list(Terminal& terminal, const std::vector<Lesson>& lessons);

// In parts, so that the student can be asked between a step's kernel and its answer.
void print_lesson_opening(Terminal& terminal, const LessonResult& result);
void print_step_kernel(Terminal& terminal, const LessonResult& result, const StepResult& step);
void print_step_answer(Terminal& terminal, const LessonResult& result, const StepResult& step);
void print_lesson_closing(Terminal& terminal, const LessonResult& result);
// What `StepResult::guess` answers.
std::string step_question(const Lesson& lesson, const StepResult& step);

std::string render_lesson_list_json(const std::vector<Lesson>& lessons);
std::string render_lesson_json(const LessonResult& result);

}  // namespace warpgauge
