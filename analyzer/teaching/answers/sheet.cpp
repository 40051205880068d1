#include "teaching/answers/sheet.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "view/text/csv.hpp"

namespace warpgauge {

Sheet read_sheet(const Path& file) {
  constexpr std::size_t most_bytes = std::size_t{16} << 20U;
  const nlohmann::json json = nlohmann::json::parse(read_file(file, most_bytes), nullptr, false);
  try {
    Sheet sheet{json.at("student"), json.at("lab"), json.at("seed"), file.string()};
    for (const auto& answer : json.at("answers")) {
      const bool given = !answer.at("correct").is_null();
      const bool correct = given && answer.at("correct").get<bool>();
      sheet.score += {correct ? 1U : 0U, given ? 1U : 0U, 1};
      sheet.marks.emplace_back(answer.at("id"), correct ? "1" : given ? "0" : "");
    }
    return sheet;
  } catch (const nlohmann::json::exception&) {
    throw InputError(concat("'", file.string(), "' is not a whole file of answers, and was left out"));
  }
}

std::string render_marks_csv(const std::vector<Sheet>& sheets) {
  Strings questions;
  for (const Sheet& sheet : sheets) {
    for (const auto& mark : sheet.marks) add_once(questions, mark.first);
  }
  std::vector<Strings> rows{{"student", "lab", "seed", "file", "correct", "answered", "asked", "percent"}};
  append(rows.front(), questions);
  for (const auto& [student, lab, seed, file, score, marks] : sheets) {
    const double share =
        static_cast<double>(score.correct) / static_cast<double>(std::max<std::size_t>(score.asked, 1));
    Strings& row = rows.emplace_back(Strings{student, lab, seed, file, concat(score.correct), concat(score.answered),
                                             concat(score.asked), fmt::format("{:.0f}", 100 * share)});
    std::map<std::string, std::string> by_id(marks.begin(), marks.end());
    for (const auto& id : questions) row.push_back(by_id[id]);
  }
  return render_rows_csv(rows);
}

}  // namespace warpgauge
