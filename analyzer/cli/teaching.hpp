#pragma once

#include "cli/console.hpp"
#include "service/lesson.hpp"

namespace warpgauge {

// Shows the lessons, and asks their questions if `predict` is set. If `answers` names a file, it is rewritten after
// each answer.
void teach(Sitting& sitting, bool predict, const Path& answers, const OutputOptions& output);

// One CSV from a folder of students' answers.
ExitCode write_marks(const Path& folder, const OutputOptions& output);

}  // namespace warpgauge
