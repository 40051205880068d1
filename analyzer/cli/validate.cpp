#include "cli/commands.hpp"
#include "cli/teaching.hpp"
#include "collect/cupti/host/host.hpp"
#include "teaching/course.hpp"

namespace warpgauge {
namespace {

// For each chip: the passes that the default sections take, and the metrics that it cannot have.
std::string resolve_on_chips(Catalog& catalog, const Strings& chips) {
  const MetricIds needs = Contents::choose(catalog, "", {}, {}).needs(catalog);
  std::string text;
  for (const auto& name : chips) {
    const auto chip = open_chip(name);
    Evaluator evaluator(catalog, [&chip](const Metric& metric) {
      return Value::missing(metric.kind != Metric::Kind::counter || chip->has(metric.name) ? Absence::not_collected
                                                                                           : Absence::not_on_chip,
                            "");
    });
    Strings absent_counters;
    Strings absent_metrics;
    for (MetricId id = 0; id < catalog.metrics.size(); ++id) {
      const Metric& metric = catalog.metrics[id];
      if (evaluator.value(id).absence == Absence::not_on_chip)
        (metric.is_derived() ? absent_metrics : absent_counters).push_back(metric.name);
    }
    text += concat(name, ": ", counted(chip->passes_for(Plan(catalog, needs, &absent_counters).counters), "pass"),
                   "; absent: ", absent_metrics.empty() ? "none" : join(absent_metrics, " "), '\n');
  }
  return text;
}

// How many of the folders' files are lessons or labs. Throws InputError with all that is wrong in them.
std::size_t check_lessons(const Strings& folders, Catalog& catalog) {
  Strings files;
  for (const Path& path : files_of({}, folders)) {
    if (is_course_file(Yaml::load(path))) files.push_back(path.string());
  }
  Strings errors;
  for (const auto& file : files.empty() ? Course().broken : load_course(files, catalog).broken)
    errors.push_back(file.error);
  if (!errors.empty()) throw InputError(join(errors, "\n"));
  return files.size();
}

void check_own_counters(const Catalog& catalog) {
  Strings counters;
  for (MetricId id = 0; id < catalog.metrics.size(); ++id) {
    if (catalog.metrics[id].kind == Metric::Kind::counter) counters.push_back(catalog.metrics[id].name);
  }
  try {
    require_known_counters(catalog, counters);
  } catch (const MeasureError& error) {
    say(concat("counter names were not checked: ", error.what()));
  }
}

}  // namespace

ExitCode run_validate(const Strings& arguments) {
  OptionParser parser =
      command_parser("validate [OPTIONS] [DIR...]",
                     "Checks metrics, sections and rules, the built-in ones and yours, and your lessons, and runs the "
                     "rules' examples.");
  Strings folders;
  Strings chips;
  parser.list("--rules", "DIR", folders, false, "The same as DIR");
  parser.list("--chips,--chip", "CHIP,...", chips, true,
              "Also show, for these chips, the passes and the metrics that they lack");
  for (auto& folder : parser.parse(arguments).positional) folders.push_back(std::move(folder));

  Catalog catalog = load_catalog(folders);
  if (const Strings failures = failed_examples(catalog); !failures.empty()) throw InputError(join(failures, "\n"));
  const std::size_t lessons = check_lessons(folders, catalog);
  check_own_counters(catalog);
  std::size_t examples = 0;
  for (const Rule& rule : catalog.rules) examples += rule.examples.size();
  write_output({}, concat(resolve_on_chips(catalog, chips), counted(catalog.metrics.size(), "metric"), ", ",
                          counted(catalog.sections.size(), "section"), " and ", counted(catalog.rules.size(), "rule"),
                          " are valid; ", counted(examples, "example"), " passed.\n",
                          lessons > 0 ? concat(counted(lessons, "lesson file"), " can be taught.\n") : ""));
  return ExitCode::done;
}

}  // namespace warpgauge
