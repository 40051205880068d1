#include <nlohmann/json.hpp>

#include "teaching/formats/formats.hpp"
#include "view/json/parts.hpp"

namespace warpgauge {
namespace {

using nlohmann::json;

json lesson_json(const Lesson& lesson) {
  const Lesson::Parameter& parameter = lesson.parameter;
  return {{"lesson", lesson.name},
          {"title", lesson.title},
          {"parameter",
           {{"name", parameter.name},
            {"min", parameter.least},
            {"max", parameter.most},
            {"multiple_of", parameter.multiple_of},
            {"default_values", parameter.values}}}};
}

json prediction_json(const StepResult& step, std::size_t index) {
  const Lesson::Prediction& prediction = step.step->predictions[index];
  json points = json::array();
  for (const auto& point : step.points) {
    const CheckedPrediction& comparison = point.comparisons[index];
    points.push_back({{"value", point.value},
                      {"predicted", value_json(comparison.predicted)},
                      {"measured", value_json(comparison.measured)},
                      {"outcome", agreement_names[static_cast<std::size_t>(comparison.agreement)]}});
    if (comparison.agreement >= Agreement::unknown)
      points.back()["reason"] = (comparison.measured.present() ? comparison.predicted : comparison.measured).reason;
  }
  for (const Question& question : step.questions) {
    if (question.prediction != index || !question.answer) continue;
    points[step.example]["guess"] = question.answer->number;
    points[step.example]["correct"] = question.answer->correct;
  }
  return {{"title", prediction.measured.title},
          {"unit", prediction.measured.unit},
          {"measure", prediction.measured.formula.text()},
          {"predict", prediction.predicted.text()},
          {"because", step.derivations[index]},
          {"tolerance", number_json(prediction.tolerance)},
          {"points", points}};
}

json step_json(const Lesson& lesson, const StepResult& step) {
  const Lesson::Step& plan = *step.step;
  json result{{"title", plan.title},          {"kernel", plan.kernel},  {"source", plan.source},
              {"predictions", json::array()}, {"kept", json::object()}, {"shown", json::object()}};
  for (std::size_t i = 0; i < plan.predictions.size(); ++i) result["predictions"].push_back(prediction_json(step, i));
  for (std::size_t i = 0; i < plan.kept.size(); ++i)
    result["kept"][lesson.symbols[plan.kept[i].symbol].name] = value_json(step.kept[i]);
  for (std::size_t i = 0; i < plan.shown.size(); ++i) {
    json& values = result["shown"][plan.shown[i].formula.text()] = json::array();
    for (const auto& point : step.points) values.push_back(value_json(point.shown[i]));
  }
  for (const Instruction* instruction : step.listing) result["listing"].push_back(instruction->text);
  if (step.picture) result["illustration"] = step.picture->slots;
  return result;
}

json score_json(const Score& score) {
  return {{"correct", score.correct}, {"answered", score.answered}, {"asked", score.asked}};
}

json result_json(const LessonResult& result) {
  const DeviceInfo& device = result.report.capture.devices.front();
  json whole = lesson_json(result.lesson);
  whole["schema"] = 1;
  whole["device"] = {{"name", device.name}, {"chip", device.chip}};
  whole["recorded"] = result.why_recorded.has_value();
  if (result.why_recorded) whole["why_recorded"] = *result.why_recorded;
  for (const StepResult& step : result.steps) whole["steps"].push_back(step_json(result.lesson, step));
  for (std::size_t i = 0; i < agreement_names.size(); ++i)
    whole["outcomes"][agreement_names[i]] = result.count(static_cast<Agreement>(i));
  whole["score"] = score_json(result.score());
  return whole;
}

}  // namespace

std::string render_lesson_list_json(const Course& course) {
  json lessons = json::array();
  json labs = json::array();
  for (const Lesson& lesson : course.lessons) {
    if (lesson.listed) lessons.push_back(lesson_json(lesson));
  }
  for (const Lab& lab : course.labs)
    labs.push_back({{"lab", lab.name}, {"title", lab.title}, {"lessons", lab.lessons}});
  return json_text({{"schema", 1}, {"lessons", lessons}, {"labs", labs}});
}

std::string render_lesson_json(const Sitting& sitting) {
  if (sitting.lab.name == sitting.lessons.front().lesson.name) return json_text(result_json(sitting.lessons.front()));
  json whole{
      {"schema", 1}, {"lab", sitting.lab.name}, {"title", sitting.lab.title}, {"score", score_json(sitting.score())}};
  for (const LessonResult& result : sitting.lessons) whole["lessons"].push_back(result_json(result));
  return json_text(whole);
}

std::string render_answers_json(const Sitting& sitting) {
  json answers = json::array();
  for (const LessonResult& result : sitting.lessons) {
    for (const StepResult& step : result.steps) {
      for (const Question& question : step.questions) {
        const auto& answer = question.answer;
        answers.push_back({{"id", question.id},
                           {"question", question.text},
                           {"typed", answer ? json(answer->typed) : json()},
                           {"guess", answer ? json(answer->number) : json()},
                           {"correct", answer ? json(answer->correct) : json()}});
      }
    }
  }
  return json_text({{"schema", 1},
                    {"lab", sitting.lab.name},
                    {"student", sitting.student},
                    {"seed", sitting.seed},
                    {"answers", answers}});
}

}  // namespace warpgauge
