#include "teaching/answers/sheet.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "view/text/csv.hpp"

namespace warpgauge {

Sheet read_sheet(const Path& file) {
  constexpr std::size_t most_bytes = std::size_t{16} << 20U;
  const std::string text = read_file(file, most_bytes);
  const auto left_out = [&file](const std::string& why) {
    return InputError(concat("'", file.string(), "' is not a whole file of answers, and was left out: ", why));
  };
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    Sheet sheet{json.at("student"), json.at("lab"), json.at("seed"), file.string()};
    for (const auto& answer : json.at("answers")) {
      const bool given = !answer.at("correct").is_null();
      const bool correct = given && answer.at("correct").get<bool>();
      sheet.score += {correct ? 1U : 0U, given ? 1U : 0U, 1};
      sheet.marks.emplace_back(answer.at("id"), correct ? "1" : given ? "0" : "");
    }
    return sheet;
  } catch (const nlohmann::json::parse_error& error) {
    if (trim(text).empty()) throw left_out("it is empty");
    throw left_out(error.byte > text.size() ? "it is cut short" : concat("it is not JSON, from byte ", error.byte));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw left_out(std::string(what.substr(what.find("] ") + 2)));  // without the library's error number
  }
}

Strings repeated_students(const std::vector<Sheet>& sheets) {
  std::map<std::pair<std::string, std::string>, std::vector<const Sheet*>> by_student;
  for (const Sheet& sheet : sheets) by_student[{lower(trim(sheet.student)), sheet.lab}].push_back(&sheet);
  Strings warnings;
  for (const auto& [student, own] : by_student) {
    Strings files;
    for (const Sheet* sheet : own) files.push_back(concat("'", sheet->file, "'"));
    if (own.size() > 1)
      warnings.push_back(
          concat(own.front()->student, " has ", own.size(), " files, and a row for each: ", join(files, ", ")));
  }
  return warnings;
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
