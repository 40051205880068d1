#pragma once

// A question and the marking of its answer. web/handout/answer.js marks answers in the same way in the browser, and
// tests/cli/test_lab.py runs the same cases against both.

#include <optional>
#include <string>

#include "definitions/formula/value.hpp"

namespace warpgauge {

struct Question {
  struct Answer {
    std::string typed;
    double number = 0;
    bool correct = false;
  };

  // Marks an answer as people type it: "3/8", "1,024", "37,5", "4x", "16 sectors", "11.6 TFLOP/s". Returns nullopt if
  // the text is not a number in the question's unit.
  [[nodiscard]] std::optional<Answer> judge(const std::string& typed) const;
  // Says what to write in place of an answer that `judge` does not take.
  [[nodiscard]] std::string refusal(const std::string& typed) const;

  std::string id, title, text, unit;
  double tolerance = 0;  // a fraction; a correct answer is this close to `predicted` or to `measured`
  Value predicted, measured;
  std::size_t prediction = 0;  // index into the step's predictions
  std::optional<Answer> answer;
};

struct Score {
  std::size_t correct = 0, answered = 0, asked = 0;

  void operator+=(const Score& more) { *this = {correct + more.correct, answered + more.answered, asked + more.asked}; }
};

}  // namespace warpgauge
