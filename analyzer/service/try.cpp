#include "service/try.hpp"

#include <unistd.h>

#include <future>

#include "base/debug_log.hpp"
#include "base/parallel.hpp"
#include "collect/cupti/host/host.hpp"
#include "protocol/handshake.hpp"
#include "run/capsules/capsules.hpp"
#include "run/capsules/compiler.hpp"
#include "service/sweep.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t most_expected_variants = 32;  // more take longer to set the counters up for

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
      compile_to_cubin(job, build.cubin);
      build.kernel = kernel_in(build.cubin, request.kernel, KernelName(capsule.shape.mangled));
    } catch (const InputError& error) {
      build.failure = error.what();
    }
    build.source_files = files_read_for(job, build.cubin);
  });
  return builds;
}

// Starts the disassembly before the runner would ask for it.
void add_code(CodeLibrary& code, const std::string& cubin, const std::string& kernel) {
  code.add({hex_text(hash_bytes(cubin)), {kernel}, cubin});
}

Capture with_only(const Capture& all, const Launch& launch) {
  Capture one = all;
  one.launches = {launch};
  return one;
}

}  // namespace

Try::Try(TryRequest request, Settings settings)
    : request_(std::move(request)),
      settings_(std::move(settings)),
      file_(request_.capsule),
      variants_(variants_of(request_, file_.capsule.shape)),
      catalog_(load_catalog(request_.rule_folders)),
      contents_(Contents::choose(catalog_, "", {}, {})) {
  if (!is_regular_file(request_.source))
    throw InputError(concat("cannot read '", request_.source.string(), "': there is no such file"));
  file_.verify();
  if (const auto why = why_no_gpu()) throw MeasureError(concat("cannot measure: ", *why, "."));
  runner_.emplace(message::OpenCapsule{request_.capsule, request_.tolerance, argument_types_of(file_.capsule)},
                  settings_.timeout_seconds);
  add_code(code_, file_.cubin(), file_.capsule.shape.mangled);
  profile_ = make_profile(catalog_, contents_, settings_);
  profile_->command = {request_.capsule};
}

std::unique_ptr<Tried> Try::run_round(const std::function<void(const Trial&)>& on_verdict) {
  const Capsule& capsule = file_.capsule;
  auto tried =
      std::make_unique<Tried>(Tried{{request_.capsule, request_.source, capsule.shape, variants_}, {request_.source}});
  const TemporaryFolder folder;
  auto building =
      std::async(std::launch::async, [&] { return build_all(request_, capsule, variants_, folder.path()); });

  // Measuring the capsule's own code meanwhile also sets the counters up.
  const RunHooks hooks = hooks_of(*profile_, code_);
  Recorder recorder(hooks);
  recorder.take(recorder.add_process(), message::Hello{getpid(), runner_file, "", protocol_version()});
  message::MeasureVariants command{profile_->request, {{"", capsule.shape}}};
  command.request.selection.count = std::min(variants_.size(), most_expected_variants);
  settings_.listener.progress("compiling");
  runner_->measure(command, recorder);
  const std::vector<Build> builds = building.get();
  for (const Build& build : builds) {
    for (const Path& source : build.source_files) add_once(tried->source_files, source);
    if (build.failure.empty()) add_code(code_, read_file(build.cubin, std::size_t{1} << 30U), build.kernel);
  }

  settings_.listener.progress("comparing results");
  command.variants.clear();
  command.request.first_sequence = 1;
  std::vector<std::size_t> rows{0};  // of each launch; the first is the capsule's own
  for (TriedVariant& row : tried->trial.variants) {
    const Build& build =
        *std::find_if(builds.begin(), builds.end(), [&row](const Build& b) { return b.defines == row.defines; });
    row.shape.mangled = build.kernel;
    const Variant variant{build.cubin, row.shape};
    row.outcome =
        build.failure.empty() ? runner_->judge(variant) : VariantOutcome{VariantOutcome::Result::failed, build.failure};
    if (row.outcome.result == VariantOutcome::Result::failed) continue;
    command.variants.push_back(variant);
    rows.push_back(static_cast<std::size_t>(&row - tried->trial.variants.data()));
  }
  settings_.listener.progress("measuring");
  if (!command.variants.empty()) runner_->measure(command, recorder);
  debug_log("the variants are measured");
  settings_.listener.progress("");
  const RunResult measured = recorder.finish();
  const auto compare_with = [&](CodeLibrary& code, Tried& result) {
    compare(labelled(assemble(*profile_, code, measured), *profile_, contents_), rows, result);
  };
  if (on_verdict) {
    CodeLibrary no_code;
    Tried early{tried->trial};
    compare_with(no_code, early);
    on_verdict(early.trial);
  }
  compare_with(code_, *tried);
  return tried;
}

void Try::compare(const Capture& all, const std::vector<std::size_t>& rows, Tried& tried) const {
  tried.trial.problems = all.problems;
  for (const Launch& launch : all.launches) {
    for (const Problem& problem : launch.problems) add_once(tried.trial.problems, problem);
    Capture& own = tried.captures.emplace_back(with_only(all, launch));
    if (launch.sequence == 0) {
      own.sources = file_.capsule.sources;
      own.launches[0].settings = file_.capsule.settings;
      own.launches[0].library = file_.capsule.library;
    } else if (all.launches.front().sequence == 0) {
      tried.trial.variants.at(rows.at(launch.sequence)).comparison =
          &tried.diffs.emplace_back(catalog_, tried.captures.front(), own, KernelPairs(), settings_.listener)
               .comparison;
    }
  }
}

}  // namespace warpgauge
