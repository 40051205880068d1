#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/lesson_run.hpp"
#include "view/text/csv.hpp"

namespace warpgauge {
namespace {

constexpr std::string_view csv_start = R"("student","lab","seed",)";

struct Sheet {
  std::string student, lab, seed, file;
  Score score;
  std::vector<std::pair<std::string, std::string>> marks;  // 1, 0 or nothing for each question
};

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

}  // namespace

ExitCode write_marks(const Path& folder, const OutputOptions& output) {
  if (!is_directory(folder)) throw InputError(concat("--mark: '", folder.string(), "' is not a folder"));
  // Browsers, mail and course platforms rename files, so the content decides and not the name.
  const bool has_log = !output.log_file.empty();
  std::set<Path> files;
  for (std::filesystem::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const std::string name = entry->path().filename().string();
    std::error_code ignored;
    const bool is_earlier_result = has_log && equivalent(entry->path(), output.log_file, ignored) &&
                                   read_file_start(entry->path(), csv_start.size()) == csv_start;
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && !is_earlier_result) {
      files.insert(entry->path());
    }
  }
  if (has_log) require_distinct("--log-file", output.log_file, {files.begin(), files.end()});

  ExitCode code = ExitCode::done;
  std::vector<Sheet> sheets;
  for (const Path& file : files) {
    const ExitCode read = attempt([&] { sheets.push_back(read_sheet(file)); });
    // A roster or a README beside the answers is named too, but is no error.
    if (has_text(lower(file.filename().string()), "json")) code = std::max(code, read);
  }
  if (sheets.empty() && code == ExitCode::done)
    throw InputError(concat("--mark: '", folder.string(), "' holds no file of answers"));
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
  output.write(render_rows_csv(rows));
  return code;
}

}  // namespace warpgauge
