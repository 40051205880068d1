#pragma once

// web/handout/answer.js does the same in the browser; tests/cli/test_lab.py gives both the same cases.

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

  // Takes an answer as people type it: 3/8, 1,024, 37,5, 4x, 16 sectors, 11.6 TFLOP/s. Nothing if it is none.
  [[nodiscard]] std::optional<Answer> judge(const std::string& typed) const;

  std::string id, title, text, unit;
  double tolerance = 0;  // a share; an answer may be that far from either value
  Value predicted, measured;
  std::size_t prediction = 0;  // of its step
  std::optional<Answer> answer;
};

struct Score {
  std::size_t correct = 0, answered = 0, asked = 0;

  void operator+=(const Score& more) { *this = {correct + more.correct, answered + more.answered, asked + more.asked}; }
};

}  // namespace warpgauge
