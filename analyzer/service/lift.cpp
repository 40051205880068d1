#include "service/lift.hpp"

#include "base/parallel.hpp"
#include "base/version.hpp"
#include "run/capsules/capsule_runner.hpp"
#include "run/capsules/capsules.hpp"

namespace warpgauge {
namespace {

const Launch& lifted_launch(const Capture& capture) {
  for (const Launch& launch : capture.launches) {
    if (launch.status == Status::measured) return launch;
  }
  std::string why = capture.launches.empty() ? join(texts_of(capture.problems), " ")
                                             : concat("cannot lift ", KernelName(capture.launches[0].mangled).brief,
                                                      ". ", capture.launches[0].problem());
  if (capture.program_failure.empty()) throw MeasureError(why);
  throw Error(ExitCode::program_failed, concat(why, " The program ", capture.program_failure, '.'));
}

std::string why_not_reproduced(const Capsule& capsule, const VariantOutcome& outcome, bool all_memory) {
  return concat("cannot lift ", KernelName(capsule.shape.mangled).brief,
                ": run alone, it does not give the program's result. ", outcome.detail,
                capsule.left_out.empty()
                    ? ""
                    : concat(" It may use ", join(capsule.left_out, " or "), ", which a capsule cannot hold."),
                all_memory ? "" : " If it reads memory into which none of its pointers leads, give --all-memory.");
}

}  // namespace

Lifted lift(const Invocation& program, Settings settings, const Path& file, bool all_memory) {
  const Catalog catalog = load_catalog({});
  const Contents contents{.metrics = {catalog.roles.at("duration")}};
  if (!settings.selection.only_final) settings.selection.count = 1;
  Profile profile = make_profile(catalog, contents, settings, program.command, program.spawn);
  std::optional<NoSignals> until_cleaned_up;
  const TemporaryFolder folder(file);
  profile.request.capsule_folder = folder.path();
  profile.request.lifts_all_memory = all_memory;
  const Capture capture = run_measurement(profile, contents);
  until_cleaned_up.emplace();  // from here on, Ctrl-C would leave the folder behind
  const Launch& launch = lifted_launch(capture);

  const Path partial = folder.path() / capsule_name(launch.process, launch.sequence);
  Capsule capsule = CapsuleFile(partial).capsule;
  capsule.tool_version = version();
  capsule.device = capture.devices[launch.device].name;
  capsule.compute_capability = capture.devices[launch.device].compute_capability;
  capsule.command = capture.command;
  capsule.sources = capture.sources;
  CapsuleWriter(partial).describe(capsule);

  settings.listener.progress("running the launch alone, to check its result");
  const VariantOutcome outcome =
      CapsuleRunner({.file = partial, .argument_types = argument_types_of(capsule), .verifies = true},
                    settings.timeout_seconds)
          .verify();
  settings.listener.progress("");
  if (outcome.result > VariantOutcome::Result::close)
    throw MeasureError(why_not_reproduced(capsule, outcome, all_memory));
  capsule.varies = outcome.result == VariantOutcome::Result::close;
  if (capsule.varies) CapsuleWriter(partial).describe(capsule);
  if (rename(partial.c_str(), file.c_str()) != 0)
    throw InputError(concat("cannot write '", file.string(), "': ", system_error_text()));
  return {std::move(capsule), capture.program_failure};
}

}  // namespace warpgauge
