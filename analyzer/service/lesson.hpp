#pragma once

#include "service/measurement.hpp"
#include "teaching/sitting.hpp"

namespace warpgauge {

// The bundled lessons, and those of these folders or files.
Course load_course(const Strings& own, Catalog& catalog);

// What a lesson's report must hold.
Contents contents_of(Catalog& catalog, const Lesson& lesson, bool every_section);

// Throws MeasureError if this machine can measure nothing.
Capture measure_lesson(const Catalog& catalog, const Lesson& lesson, const Contents& contents,
                       const std::vector<int>& values, Settings settings);

}  // namespace warpgauge
