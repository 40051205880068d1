#include "service/try.hpp"

#include <fcntl.h>

#include "base/parallel.hpp"
#include "collect/cupti/host/host.hpp"
#include "run/capsules/capsules.hpp"
#include "run/capsules/comparer.hpp"
#include "run/capsules/compiler.hpp"
#include "service/sweep.hpp"

namespace warpgauge {
namespace {

// The code of all variants with the same defines.
struct Build {
  Defines defines;
  Path cubin;
  std::string kernel, failure;
  std::vector<Path> source_files;
};

// A variant may use Hopper's or a later chip's own instructions, which the 'a' allows.
std::string arch_for(const std::string& compute_capability) {
  return concat("sm_", replace_all(compute_capability, ".", ""), parse_number(compute_capability) >= 9 ? "a" : "");
}

std::vector<Build> build_all(const TryRequest& request, const Capsule& capsule,
                             const std::vector<TriedVariant>& variants, const Path& folder) {
  std::vector<Build> builds;
  for (const TriedVariant& variant : variants) {
    if (builds.empty() || builds.back().defines != variant.defines)
      builds.push_back({variant.defines, folder / concat(builds.size(), ".cubin")});
  }
  for_each_in_parallel(builds.size(), [&](std::size_t i) {
    Build& build = builds[i];
    Compilation job{request.source, arch_for(capsule.compute_capability), request.compiler_flags};
    for (const auto& [name, value] : build.defines)
      job.flags.push_back(concat("-D", name, '=', replace_all(value, ",", "\\,")));
    try {
      build.source_files = compile_to_cubin(job, build.cubin);
      build.kernel = kernel_in(build.cubin, request.kernel, KernelName(capsule.shape.mangled));
    } catch (const InputError& error) {
      build.failure = error.what();
    }
  });
  return builds;
}

Capture with_only(const Capture& all, const Launch& launch) {
  Capture one = all;
  one.launches = {launch};
  return one;
}

}  // namespace

Try::Try(const TryRequest& request, const Settings& settings) : source_files{request.source} {
  const CapsuleFile file(request.capsule);
  const Capsule& capsule = file.capsule;
  if (!is_regular_file(request.source))
    throw InputError(concat("cannot read '", request.source.string(), "': there is no such file"));
  trial = {request.capsule, request.source, capsule.shape, variants_of(request, capsule.shape)};
  Catalog catalog = load_catalog(request.rule_folders);
  file.verify();
  if (const auto why = why_no_gpu()) throw MeasureError(concat("cannot measure: ", *why, "."));

  const TemporaryFolder folder;
  std::vector<Variant> runnable{{"", capsule.shape}};
  std::vector<TriedVariant*> rows{nullptr};
  {
    Comparer comparer(request.capsule, {request.tolerance, argument_types_of(capsule)}, settings.timeout_seconds);
    settings.listener.progress("compiling");
    const std::vector<Build> builds = build_all(request, capsule, trial.variants, folder.path());
    settings.listener.progress("comparing results");
    for (TriedVariant& row : trial.variants) {
      const Build& build =
          *std::find_if(builds.begin(), builds.end(), [&row](const Build& b) { return b.defines == row.defines; });
      for (const Path& source : build.source_files) add_once(source_files, source);
      row.shape.mangled = build.kernel;
      const Variant variant{build.cubin, row.shape};
      row.outcome = build.failure.empty() ? comparer.judge(variant)
                                          : VariantOutcome{VariantOutcome::Result::failed, build.failure};
      if (row.outcome.result == VariantOutcome::Result::failed) continue;
      runnable.push_back(variant);
      rows.push_back(&row);
    }
  }
  settings.listener.progress("");
  if (runnable.size() == 1) return;

  Settings every_launch = settings;
  every_launch.selection.all_launches = true;
  const Contents contents = Contents::choose(catalog, "", {}, {});
  const Descriptor nothing(open("/dev/null", O_WRONLY | O_CLOEXEC));  // for what kernels print
  const Capture all =
      measure_variants(catalog, contents, every_launch, request.capsule, capsule, runnable, {.output = nothing.get()});
  if (!all.program_failure.empty()) throw Error(ExitCode::program_failed, "the runner " + all.program_failure);
  trial.problems = all.problems;
  for (const Launch& launch : all.launches) {
    for (const Problem& problem : launch.problems) add_once(trial.problems, problem);
    Capture& own = captures_.emplace_back(with_only(all, launch));
    if (launch.sequence == 0) own.sources = capsule.sources;
    if (launch.sequence == 0 || all.launches.front().sequence != 0) continue;
    rows.at(launch.sequence)->comparison =
        &diffs_.emplace_back(catalog, captures_.front(), own, KernelPairs(), settings.listener).comparison;
  }
}

}  // namespace warpgauge
