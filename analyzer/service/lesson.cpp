#include "service/lesson.hpp"

#include <unistd.h>

#include "collect/cupti/host/host.hpp"
#include "run/tracing.hpp"

namespace warpgauge {
namespace {

Path program_of(const Lesson& lesson) {
  const Path beside = absolute(lesson.folder / lesson.program).lexically_normal();
  return exists(beside) || has_text(lesson.program, "/") ? beside : private_file(lesson.program);
}

}  // namespace

Course load_course(const Strings& own, Catalog& catalog) {
  std::vector<Path> folders{private_file("lessons")};
  folders.insert(folders.end(), own.begin(), own.end());
  return Course::load(folders, catalog);
}

Contents contents_of(Catalog& catalog, const Lesson& lesson, bool every_section) {
  Contents contents = every_section || lesson.needs_rules ? Contents::choose(catalog, "", {}, {}) : Contents();
  contents.also_measure = lesson.needs;
  return contents;
}

Capture measure_lesson(const Catalog& catalog, const Lesson& lesson, const Contents& contents,
                       const std::vector<int>& values, Settings settings) {
  if (lesson.program.empty()) throw MeasureError("the lesson has no program.");
  if (const auto why = why_no_gpu()) throw MeasureError(*why + ".");
  Strings command = lesson_arguments(lesson, values);
  command.insert(command.begin(), program_of(lesson).string());
  settings.selection.all_launches = true;
  const SpawnOptions spawn{.output = STDERR_FILENO};
  Capture capture = lesson.traced ? trace({.nvtx_include = {"*"}}, {}, command, spawn, settings.listener).capture
                                  : measure(catalog, contents, settings, command, spawn);
  settings.listener.progress("");
  if (!capture.program_failure.empty())
    throw Error(ExitCode::program_failed, concat("the lesson's program ", capture.program_failure));
  if (lesson.traced) {
    capture.devices = {list_devices().at(0)};
    return capture;
  }
  // Without permission to read counters, launches are still seen and timed, so check that at least one has counters.
  const auto& launches = capture.launches;
  if (std::none_of(launches.begin(), launches.end(), [](const Launch& launch) {
        return launch.status == Status::measured || !launch.counters.numbers.empty();
      })) {
    throw MeasureError(launches.empty() ? join(texts_of(capture.problems), " ") : launches.front().problem());
  }
  return capture;
}

}  // namespace warpgauge
