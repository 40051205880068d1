#include <deque>

#include "capture/capture_file.hpp"
#include "cli/commands.hpp"
#include "cli/teaching.hpp"
#include "teaching/formats/formats.hpp"

namespace warpgauge {
namespace {

struct LessonOptions {
  void add(OptionParser& parser) {
    parser.group("Taking a lesson");
    parser.flag("--predict", predict, "Ask for your predictions, and mark them");
    parser.text("--student", "NAME", student, "With --predict: save the answers under this name, as they are given");
    parser.text("--answers", "FILE", answers, "Where to save them (default: NAME-LESSON.json)");
    parser.text("--seed", "TEXT", seed, "Ask about other values; the same seed gives the same ones");
    parser.list("--values", "N,A..B,...", values, true, "The values that the lesson sweeps");
    parser.flag("--recorded", recorded, "Use the lesson's recording, even if there is a GPU");
    parser.group("Teaching");
    parser.flag("--handout", handout, "Write the questions, as Markdown or as a page that marks them offline");
    parser.flag("--key", key, "Write the questions with their answers and explanations");
    parser.text("--mark", "DIR", marks, "Turn a folder of saved answers into one CSV");
    parser.list("--lessons", "DIR", folders, false, "Your own lessons");
    parser.list("--rules", "DIR", rule_folders, false, "Your own metrics, for them to use");
    parser.text("-o,--export", "FILE", measuring.output, "Measure every section, and save that as a recording");
    parser.flag("-f,--force-overwrite", measuring.force, "Replace that file, or the saved answers");
    output.add(parser, {Format::text, Format::json, Format::markdown, Format::html});
  }

  void check(const OptionParser& parser, const Strings& names) {
    const bool saves = !measuring.output.empty();
    if (int{predict} + int{handout} + int{key} + int{!marks.empty()} > 1)
      throw InputError("give only one of --predict, --handout, --key and --mark");
    if ((recorded || handout || key) && saves)
      throw InputError("-o saves a live run, so it cannot be combined with --recorded, --handout or --key");
    if (names.empty() && (saves || predict || handout || key || !values.empty()))
      throw InputError("name a lesson; 'warpgauge lesson' lists them");
    if (!marks.empty() && (!names.empty() || parser.given("--format")))
      throw InputError("--mark takes no lesson, and writes CSV");
    if ((handout || key) && !parser.given("--format"))
      output.format = format_for_name(output.log_file) == Format::html ? Format::html : Format::markdown;
    // The marks are CSV under any name, and a lesson itself is JSON or text.
    if (!marks.empty()) output.offered.clear();
    if (!handout && !key)
      std::erase_if(output.offered, [](Format one) { return one != Format::text && one != Format::json; });
    if ((handout || key) != (output.format == Format::markdown || output.format == Format::html))
      throw InputError("--format markdown and html go with --handout or --key, and the other formats without");
    if (!answers.empty() && student.empty()) throw InputError("--answers needs --student NAME");
    if (!predict) parser.warn_no_effect({"--answers"}, "without --predict");
    if (!predict && !handout) parser.warn_no_effect({"--student"}, "without --predict or --handout");
    if (!predict) answers.clear();
    if (predict && answers.empty() && !student.empty())
      answers = replace_all(replace_all(concat(student, '-', names.front(), ".json"), "/", "-"), " ", "-");
    if (!answers.empty()) require_writable(answers);
    if (!answers.empty() && exists(Path(answers)) && !measuring.force)
      throw InputError(concat("'", answers, "' exists; give -f to replace it, or another file with --answers"));
    output.check(parser, {measuring.output, answers});
    if (saves || answers.empty()) measuring.check(parser, true, {answers});
  }

  // Refuses outputs that would overwrite the course's files. Only -o may replace a lesson's recording.
  void protect(const Course& course) const {
    std::vector<Path> files = files_of({}, rule_folders);
    append(files, course.files);
    if (!measuring.output.empty()) require_distinct("-o", measuring.output, files);
    for (const Lesson& lesson : course.lessons) files.push_back(lesson.recording);
    if (!output.log_file.empty()) require_distinct("--log-file", output.log_file, files);
    if (!answers.empty()) require_distinct("--answers", answers, files);
  }

  [[nodiscard]] std::vector<int> values_for(const Lesson& lesson) const {
    try {
      return values.empty() ? lesson.parameter.values : lesson.parameter.parse(values);
    } catch (const std::invalid_argument& error) {
      throw InputError(concat("--values: ", error.what()));
    }
  }

  Strings values, folders, rule_folders;
  std::string student, answers, seed, marks;
  bool predict = false, recorded = false, handout = false, key = false;
  MeasureOptions measuring;
  OutputOptions output;
};

// Measures the lesson on the GPU. If that is not possible or not wanted, loads its recording and sets `why_recorded`.
Capture capture_for(Catalog& catalog, const Lesson& lesson, const LessonOptions& options,
                    std::optional<std::string>& why_recorded) {
  const bool saves = !options.measuring.output.empty();
  try {
    // A handout and its answer key must show the same figures, so both are made from the recording.
    if (options.recorded || options.handout || options.key)
      throw MeasureError(options.recorded ? "--recorded was given." : "a handout or key is made from it.");
    return measure_lesson(catalog, lesson, contents_of(catalog, lesson, saves), options.values_for(lesson),
                          options.measuring.settings(terminal_listener()));
  } catch (const MeasureError& error) {
    if (saves) throw MeasureError(concat("nothing to save: ", error.what()));
    why_recorded = error.what();
  }
  if (!exists(lesson.recording))
    throw MeasureError(concat("the lesson has no recording at '", lesson.recording.string(), "', and ", *why_recorded));
  return load_capture(lesson.recording);
}

ExitCode take_lab(Catalog& catalog, const Course& course, const Lab& lab, const LessonOptions& options) {
  if (lab.lessons.size() > 1 && (!options.values.empty() || !options.measuring.output.empty()))
    throw InputError(concat("--values and -o are for one lesson, and '", lab.name, "' has several"));
  std::deque<Capture> captures;
  std::deque<Report> reports;
  Sitting sitting{lab, options.student, options.seed};
  ExitCode code = ExitCode::done;
  for (const auto& name : lab.lessons) {
    const Lesson& lesson = course.lesson_named(name);
    const std::vector<int> values = options.values_for(lesson);
    std::optional<std::string> why_recorded;
    Capture& capture = captures.emplace_back(capture_for(catalog, lesson, options, why_recorded));
    if (!options.measuring.output.empty()) save_if_measured(capture, options.measuring.output, terminal_listener());
    if (lesson.traced) add_launches_of_ranges(catalog, capture);
    const Report& report = reports.emplace_back(catalog, capture, contents_of(catalog, lesson, false));
    say_problems(report);
    LessonResult& result = sitting.lessons.emplace_back(lesson, values, report, options.seed);
    result.why_recorded = why_recorded;
    code = std::max(code, result.count(Agreement::unknown) > 0 ? ExitCode::unmeasured : report.exit_code());
  }
  if (options.output.format == Format::html) {
    write_output(options.output, render_handout_html(sitting, options.key));
  } else if (options.output.format == Format::markdown) {
    write_output(options.output, render_handout_markdown(sitting, options.key));
  } else {
    teach(sitting, options.predict, options.answers, options.output);
  }
  return code;
}

}  // namespace

ExitCode run_lesson(const Strings& arguments) {
  OptionParser parser = command_parser(
      "lesson [OPTIONS] [NAME]",
      "Shows a kernel, predicts a number, measures it, and does the same for the fix. NAME is a lesson, or "
      "a lab of several. Without one, lists them.");
  LessonOptions options;
  options.add(parser);
  const auto [names, program] = parser.parse(arguments);
  if (names.size() > 1 || !program.empty()) throw InputError("name one lesson; 'warpgauge lesson' lists them");
  options.check(parser, names);
  if (!options.marks.empty()) return write_marks(options.marks, options.output);

  Catalog catalog = load_catalog(options.rule_folders);
  const Course course = load_course(options.folders, catalog);
  options.protect(course);
  for (const auto& [name, error] : course.broken) {
    if (names.empty() || lower(name) != lower(names.front())) say("warning: left out " + error);
  }
  if (!names.empty()) return take_lab(catalog, course, course.lab_named(names.front()), options);
  Terminal terminal(style_of(options.output));
  print_lesson_list(terminal, course);
  write_output(options.output,
               options.output.format == Format::json ? render_lesson_list_json(course) : terminal.take());
  return ExitCode::done;
}

}  // namespace warpgauge
