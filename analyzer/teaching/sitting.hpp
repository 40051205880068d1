#pragma once

// A lesson's predictions, worked out and set beside what was measured.

#include "analysis/kernel/report.hpp"
#include "teaching/course.hpp"
#include "teaching/question.hpp"
#include "teaching/traced_lesson.hpp"

namespace warpgauge {

enum class Agreement { agrees, disagrees, unknown, not_recorded };
inline const Strings agreement_names{"agrees", "disagrees", "unknown", "not_recorded"};

struct CheckedPrediction {
  Value predicted, measured, x;
  std::optional<double> difference;  // a share of the prediction
  Agreement agreement = Agreement::unknown;
};

// A formula at the example's value.
struct Working {
  std::string filled_in;
  Value result;
};

// For each slot, a letter a cycle.
struct SchedulerPicture {
  static constexpr char issues = 'I', eligible = 'e', stalled = '.', empty = ' ';
  Strings slots;
};

struct StepResult {
  struct Point {
    int value = 0;
    const LaunchReport* launch = nullptr;        // null if the recording lacks it
    std::vector<CheckedPrediction> comparisons;  // one a prediction
    std::vector<Value> shown;
  };
  const Lesson::Step* step = nullptr;
  std::vector<Point> points;
  std::size_t example = 0;  // a point
  std::vector<Working> terms, predictions;
  std::vector<Value> kept;
  std::vector<const Instruction*> listing;  // of the example, up to its last EXIT
  std::optional<SchedulerPicture> picture;
  StreamChart streams;  // of the example, in a traced lesson
  std::vector<Value> facts;
  std::vector<Question> questions;  // about the example
  std::string text, conclusion;     // with their numbers filled in
  Strings derivations;
  std::vector<std::map<int, double>> stairs;  // for each prediction, its value between the points too
};

// It refers to the lesson and the report.
struct LessonResult {
  // The capture's command line tells its launches apart. Throws MeasureError if a step has none.
  // A seed chooses each step's example among the values.
  LessonResult(const Lesson& taught, const std::vector<int>& values, const Report& measured, const std::string& seed);

  [[nodiscard]] std::size_t count(Agreement agreement) const;
  [[nodiscard]] Score score() const;

  const Lesson& lesson;
  const Report& report;
  std::vector<StepResult> steps;
  std::optional<std::string> why_recorded;  // nothing if it was measured just now
};

// " with stride = 4", or nothing for a step of one value.
std::string at_example(const Lesson& lesson, const StepResult& step);

// The lessons of a lab, as one student gets them.
struct Sitting {
  [[nodiscard]] Score score() const;

  Lab lab;
  std::string student, seed;
  std::vector<LessonResult> lessons;
};

// What the lesson's program is given: LAUNCH=VALUE for each launch.
Strings lesson_arguments(const Lesson& lesson, const std::vector<int>& values);

}  // namespace warpgauge
