#include "view/trial.hpp"

#include "capture/json_fields.hpp"
#include "view/diff.hpp"
#include "view/json/json.hpp"
#include "view/json/parts.hpp"

namespace warpgauge {

std::string render_trial_json(const Trial& trial, bool is_digest) {
  const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  const auto launch = is_digest ? launch_digest : launch_json;
  Json head{{"schema", 1},
            {"capsule", trial.capsule},
            {"source", trial.source},
            {"problems", texts_of(trial.problems)},
            {"problem_details", trial.problems},
            {"original", Json()}};
  for (const TriedVariant& variant : trial.variants) {
    if (variant.change() == nullptr || !head["original"].is_null()) continue;
    head["original"] = {{"duration_ns", number(variant.change()->before_ns)},
                        {"launch", launch(variant.comparison->before, *variant.change()->before)}};
  }
  return json_text_with_list(head, "variants", trial.variants.size(), [&](std::size_t i) {
    const TriedVariant& variant = trial.variants[i];
    const KernelChange* change = variant.change();
    Json defines = Json::object();
    for (const auto& [name, value] : variant.defines) defines[name] = value;
    return Json{{"defines", defines},
                {"grid", variant.shape.grid},
                {"block", variant.shape.block},
                {"dynamic_shared", variant.shape.dynamic_shared},
                {"result", variant_result_names[static_cast<std::size_t>(variant.outcome.result)]},
                {"detail", text_or_null(variant.outcome.detail)},
                {"largest_error", number(variant.outcome.largest_error)},
                {"duration_ns", number(change != nullptr ? change->after_ns : std::nullopt)},
                {"speedup", number(change != nullptr ? speedup_of(*change) : std::nullopt)},
                {"direction", change != nullptr ? Json(direction_name(*change)) : Json()},
                {"launch", change != nullptr ? launch(variant.comparison->after, *change->after) : Json()}};
  });
}

}  // namespace warpgauge
