#include "service/programs.hpp"

#include "run/capsules/capsules.hpp"
#include "run/tracing.hpp"
#include "run/triage.hpp"

namespace warpgauge {

Measurement profile(const Invocation& program, const ContentChoice& choice, const Settings& settings) {
  Measurement made(load_catalog(choice.rule_folders));
  made.contents = choose_contents(made.catalog, choice, settings.listener);
  made.capture = (names_a_capsule(program.command, program.spawn.folder) ? measure_capsule : measure)(
      made.catalog, made.contents, settings, program.command, program.spawn);
  made.capture.requested_metrics = choice.metrics;
  return made;
}

Measurement triage(const Invocation& program, const Strings& rule_folders, const Settings& settings) {
  Measurement made(load_catalog(rule_folders));
  made.contents = Contents::of_triage();
  made.capture = trace_and_measure(made.catalog, made.contents, settings, program.command, program.spawn);
  return made;
}

Measurement timeline(const Invocation& program, const Strings& rule_folders, const TimelineSettings& sampling,
                     const Settings& settings) {
  Measurement made(load_catalog(rule_folders));
  made.capture = trace(settings.selection, {sampling.samples_counters ? &made.catalog : nullptr, sampling.interval_ns},
                       program.command, program.spawn, settings.listener)
                     .capture;
  return made;
}

Capture list_launches(const Invocation& program, const Settings& settings) {
  return trace(settings.selection, {}, program.command, program.spawn, settings.listener).capture;
}

}  // namespace warpgauge
