#include <fmt/core.h>

#include "analysis/metrics/units.hpp"
#include "base/toolkit.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "cli/teaching.hpp"
#include "collect/cupti/host/host.hpp"

namespace warpgauge {
namespace {

// lessons/self-test.yaml lists the test kernels and the values that they must give.
ExitCode self_test(Terminal& terminal, Catalog& catalog) {
  const Course course = load_course({}, catalog);
  const Lesson& lesson = course.lesson_named("self-test");
  const Contents contents = contents_of(catalog, lesson, false);
  const Capture capture =
      measure_lesson(catalog, lesson, contents, lesson.parameter.values, {.listener = terminal_listener()});
  const Report report(catalog, capture, contents);
  say_problems(report);
  const LessonResult result(lesson, lesson.parameter.values, report, "");

  std::vector<Terminal::Row> rows{Terminal::header({"", "test", "expected", "measured", "tolerance"})};
  for (const StepResult& step : result.steps) {
    for (std::size_t i = 0; i < step.step->predictions.size(); ++i) {
      const Lesson::Prediction& prediction = step.step->predictions[i];
      const CheckedPrediction& values = step.points.front().comparisons[i];
      rows.push_back({values.agreement == Agreement::agrees ? Terminal::Cell("ok  ", Tone::good)
                                                            : Terminal::Cell("FAIL", Tone::error),
                      concat(step.step->title, ": ", prediction.measured.title),
                      format_value(values.predicted, prediction.measured.unit),
                      format_value(values.measured, prediction.measured.unit),
                      prediction.tolerance > 0 ? fmt::format("{:g}%", 100 * prediction.tolerance) : "exact"});
    }
  }
  terminal.line();
  terminal.table(0, "lLrrr", rows);
  terminal.line();
  const DeviceInfo& device = capture.devices.front();
  const std::size_t passed = result.count(Agreement::agrees);
  terminal.paragraph(0, fmt::format("Self-test: {} of {} passed, with warpgauge {} on {} ({}), {}, CUPTI {}, at {}.",
                                    passed, rows.size() - 1, version(), device.name, device.chip, device.driver,
                                    device.cupti_version, report.launches.back().metrics->text(report.role("clock"))));
  if (passed == rows.size() - 1) return ExitCode::done;
  terminal.paragraph(
      0, "Do not trust the figures that failed on this GPU. If nothing else was using it, please report this output.");
  return result.count(Agreement::unknown) > 0 ? ExitCode::unmeasured : ExitCode::violation;
}

}  // namespace

ExitCode run_doctor(const Strings& arguments) {
  OptionParser parser = command_parser(
      "doctor [--self-test]",
      "Checks the driver, CUPTI, and whether each GPU's counters can be read, and says how to fix what is wrong.");
  bool tests_itself = false;
  parser.flag("--self-test", tests_itself, "Also measure kernels whose counts and rates are known, on the first GPU");
  if (!parser.parse(arguments).positional.empty()) throw InputError("doctor takes no arguments");
  const OutputOptions output;
  Terminal terminal(style_of(output));
  bool healthy = true;
  const auto examine = [&](const std::string& subject, const std::function<std::string()>& probe) {
    try {
      terminal.paragraph(0, concat(subject, ": ", probe()), {"ok    ", Tone::good});
      return true;
    } catch (const MeasureError& error) {
      terminal.paragraph(0, concat(subject, ": ", error.what()), {"FAIL  ", Tone::error});
      return healthy = false;
    }
  };

  const bool has_cupti = examine("CUPTI", cupti_in_use);
  if (built_with_cuda()) examine("collector", [] { return private_file("libwarpgauge_inject.so").string(); });
  std::vector<DeviceInfo> devices;
  examine("driver", [&] {
    if (const auto why = why_no_gpu(GpuProbe::starting_cuda)) throw MeasureError(*why);
    if (has_cupti) devices = list_devices();
    return devices.empty() ? "found" : concat("supports ", devices.front().driver);
  });
  Catalog catalog = Catalog::load();
  const std::optional<Path> sanitizer = find_sanitizer_library();
  for (const DeviceInfo& device : devices) {
    examine(concat("GPU ", device.ordinal, ", ", device.name), [&] {
      if (const auto why =
              try_counters(device.ordinal, Plan(catalog, {catalog.roles.at("instructions")}).counters.at(0)))
        throw MeasureError(
            concat(*why, why->ends_with('.') ? "" : ".",
                   sanitizer ? " Without counters, --counters no still gives a floor, findings and experiments." : ""));
      return concat(device.chip, ", compute capability ", device.compute_capability,
                    "; permission granted, and a counter was read");
    });
  }
  for (const auto& [tool, use] : {std::pair{"nvdisasm", "SASS listings and instruction mixes"},
                                  std::pair{"cuobjdump", "'warpgauge sass' on programs"}}) {
    const auto path = find_toolkit_program(tool);
    terminal.paragraph(
        0,
        concat(tool, ": ",
               path ? path->string()
                    : concat("not found, so no ", use, ". It is part of the CUDA toolkit; put it on the PATH")),
        path ? Terminal::Cell("ok    ", Tone::good) : Terminal::Cell("note  ", Tone::warning));
  }
  terminal.paragraph(
      0,
      concat("address probe: ",
             sanitizer ? sanitizer->string()
                       : concat("missing, so no arrays or access patterns, and only times without counters. ",
                                no_sanitizer_library)),
      sanitizer ? Terminal::Cell("ok    ", Tone::good) : Terminal::Cell("note  ", Tone::warning));
  write_output(output, terminal.take());
  if (!healthy || !tests_itself) return healthy ? ExitCode::done : ExitCode::unmeasured;
  const ExitCode code = self_test(terminal, catalog);
  write_output(output, terminal.take());
  return code;
}

}  // namespace warpgauge
