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
  std::optional<double> difference;  // as a fraction of the predicted value
  Agreement agreement = Agreement::unknown;
};

// A formula evaluated at the parameter value of the worked example.
struct Working {
  std::string filled_in;
  Value result;
};

// The state of a warp scheduler: one string per warp slot, with one character per cycle.
struct SchedulerPicture {
  static constexpr char issues = 'I', eligible = 'e', stalled = '.', empty = ' ';
  Strings slots;
};

struct StepResult {
  struct Point {
    int value = 0;
    const LaunchReport* launch = nullptr;        // null if the recording lacks it
    std::vector<CheckedPrediction> comparisons;  // one per prediction
    std::vector<Value> shown;
  };
  const Lesson::Step* step = nullptr;
  std::vector<Point> points;
  std::size_t example = 0;  // index into `points`
  std::vector<Working> terms, predictions;
  std::vector<Value> kept;
  std::vector<const Instruction*> listing;  // the example's SASS, up to its last EXIT
  std::optional<SchedulerPicture> picture;
  StreamChart streams;  // of the example, in a traced lesson
  std::vector<Value> facts;
  std::vector<Question> questions;  // about the example
  std::string text, conclusion;     // with their numbers filled in
  Strings derivations;
  std::vector<std::map<int, double>> stairs;  // for each prediction drawn as steps, its value at every parameter value
};

// The results of one lesson. The lesson and the report must outlive this object.
struct LessonResult {
  // The capture's command line says which launch belongs to which step. Throws MeasureError if a step has no launch. A
  // non-empty seed chooses the value of each step's example.
  LessonResult(const Lesson& taught, const std::vector<int>& values, const Report& measured, const std::string& seed);

  [[nodiscard]] std::size_t count(Agreement agreement) const;
  [[nodiscard]] Score score() const;

  const Lesson& lesson;
  const Report& report;
  std::vector<StepResult> steps;
  std::optional<std::string> why_recorded;  // why a recording was used; nullopt after a live run
};

// " with stride = 4", or "" for a step that has only one value.
std::string at_example(const Lesson& lesson, const StepResult& step);

// One student's pass through the lessons of a lab.
struct Sitting {
  [[nodiscard]] Score score() const;

  Lab lab;
  std::string student, seed;
  std::vector<LessonResult> lessons;
};

// The arguments for the lesson's program: LAUNCH=VALUE for each launch.
Strings lesson_arguments(const Lesson& lesson, const std::vector<int>& values);

}  // namespace warpgauge
