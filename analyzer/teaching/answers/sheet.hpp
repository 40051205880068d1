#pragma once

#include "teaching/sitting.hpp"

namespace warpgauge {

// One student's saved answers, marked.
struct Sheet {
  std::string student, lab, seed, file;
  Score score;
  std::vector<std::pair<std::string, std::string>> marks;  // 1, 0 or nothing for each question
};

// Throws InputError if the file is not a whole file of answers.
Sheet read_sheet(const Path& file);

// A warning for each student who has several sheets for one lab.
Strings repeated_students(const std::vector<Sheet>& sheets);

// A row for each sheet, and a column for each question.
std::string render_marks_csv(const std::vector<Sheet>& sheets);

}  // namespace warpgauge
