#pragma once

#include "cli/measure.hpp"
#include "teaching/sitting.hpp"

namespace warpgauge {

// The bundled lessons, and those of these folders or files.
Course load_course(const Strings& own, Catalog& catalog);

// What a lesson's report must hold.
Contents contents_of(Catalog& catalog, const Lesson& lesson, bool every_section);

// Throws MeasureError if this machine can measure nothing.
Capture measure_lesson(const Catalog& catalog, const Lesson& lesson, const Contents& contents,
                       const std::vector<int>& values, const MeasureOptions& options);

// Shows the lessons, asks their questions if `predict` is set, and keeps the file `answers`, if one is named, up to
// date.
void teach(Sitting& sitting, bool predict, const Path& answers, const OutputOptions& output);

// One CSV from a folder of students' answers.
ExitCode write_marks(const Path& folder, const OutputOptions& output);

}  // namespace warpgauge
