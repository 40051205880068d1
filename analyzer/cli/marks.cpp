#include "cli/teaching.hpp"
#include "teaching/answers/sheet.hpp"

namespace warpgauge {
namespace {

constexpr std::string_view csv_start = R"("student","lab","seed",)";

}  // namespace

ExitCode write_marks(const Path& folder, const OutputOptions& output) {
  if (!is_directory(folder)) throw InputError(concat("--mark: '", folder.string(), "' is not a folder"));
  // Browsers, mail and course platforms rename files, so answer files are recognised by content and not by name.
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
    // Other files in the folder, such as a roster or a README, are reported but do not change the exit code.
    if (has_text(lower(file.filename().string()), "json")) code = std::max(code, read);
  }
  if (sheets.empty() && code == ExitCode::done)
    throw InputError(concat("--mark: '", folder.string(), "' holds no file of answers"));
  for (const std::string& warning : repeated_students(sheets)) say("warning: " + warning);
  write_output(output, render_marks_csv(sheets));
  return code;
}

}  // namespace warpgauge
