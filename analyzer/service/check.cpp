#include "service/check.hpp"

#include "gate/baseline_update.hpp"
#include "run/capsules/capsules.hpp"
#include "service/saved.hpp"

namespace warpgauge {
namespace {

// The nearest folder, from here up, that holds a .git; or else this one.
Path repository_root() {
  std::error_code ignored;
  for (Path folder = std::filesystem::current_path();; folder = folder.parent_path()) {
    if (exists(folder / ".git", ignored)) return folder;
    if (!folder.has_relative_path()) return std::filesystem::current_path();
  }
}

// The nearest warpgauge.yaml, from here up to the repository's root.
Path find_config(const Path& root) {
  for (Path folder = std::filesystem::current_path();; folder = folder.parent_path()) {
    Path found;
    for (const auto& name : config_names) {
      // A dangling link must give an error, and not count as a missing file.
      if (!exists(symlink_status(folder / name))) continue;
      if (!found.empty())
        throw InputError(concat("'", folder.string(), "' has both ", join(config_names, " and "), "; keep one"));
      found = folder.lexically_proximate(std::filesystem::current_path()) / name;
    }
    if (!found.empty()) return found.lexically_normal();
    if (folder == root || !folder.has_relative_path()) return {};
  }
}

Capture run_programs(const Catalog& catalog, const Contents& contents, const Settings& settings,
                     const std::vector<GateConfig::Program>& programs, int output) {
  for (const auto& program : programs) {
    if (!names_a_capsule(program.command, program.folder)) require_runnable(program.command, program.folder, {});
  }
  Capture all;
  for (const auto& program : programs) {
    Settings own = settings;
    Selection& selection = own.selection;
    if (selection.include.empty()) selection.include = program.include;
    append(selection.exclude, program.exclude);
    const auto run = names_a_capsule(program.command, program.folder) ? measure_capsule : measure;
    Capture capture =
        run(catalog, contents, own, program.command, {program.environment, -1, output, -1, program.folder});
    for (auto& problem : capture.problems)
      problem.detail.insert(0, programs.size() > 1 ? program.command[0] + ": " : "");
    const bool failed = !capture.program_failure.empty();
    if (failed && programs.size() > 1)
      capture.program_failure = concat(program.command[0], ' ', capture.program_failure);
    capture.filtered = false;  // the configuration's own filters define the full set of kernels
    capture.has_every_kernel = true;
    capture.filters.clear();
    capture.note_filter(settings.selection);
    all.append(std::move(capture));
    if (failed) break;
  }
  return all;
}

}  // namespace

BaselineFile::BaselineFile(const Path& path, const Catalog& catalog, bool may_be_missing) {
  if (path.empty()) return;
  if (!exists(path) && !may_be_missing)
    throw InputError(concat("the baseline '", path.string(), "' does not exist; --update-baseline makes it"));
  if (!exists(path) || (may_be_missing && std::filesystem::is_empty(path))) return;
  written = last_write_time(path);
  content = Baseline::read(Yaml::load(path, Yaml::Author::warpgauge), catalog);
}

Check::Check(CheckRequest request)
    : request_(std::move(request)),
      config_file_(request_.config_file.empty() ? find_config(repository_root()) : Path(request_.config_file)) {
  const Yaml file = config_file_.empty() ? Yaml() : Yaml::load(config_file_);
  for (const Path& folder : GateConfig::definition_folders(file, config_file_.parent_path()))
    request_.rule_folders.push_back(folder.string());
  measured_.catalog = load_catalog(request_.rule_folders);
  if (!config_file_.empty()) config_ = GateConfig::read(file, config_file_.parent_path(), measured_.catalog);
  if (request_.fail_on) config_.fail_on = *request_.fail_on;
  if (!request_.baseline.empty()) config_.baseline = request_.baseline;
  if (!request_.program.empty()) config_.programs = {{request_.program}};
  if (!request_.capsules.empty()) config_.programs.clear();
  for (const auto& capsule : request_.capsules) config_.programs.push_back({{capsule}});
  measured_.contents = {.all_rules = true, .also_measure = gate_needs(measured_.catalog, config_)};
}

void Check::validate() const {
  if (!request_.only_kernel.empty()) const KernelPattern checked(request_.only_kernel);
  if (request_.captures.empty() && config_.programs.empty())
    throw InputError("name captures, or '-- PROGRAM', or 'programs' in a warpgauge.yaml");
  if (!request_.updates_baseline) return;
  if (config_.baseline.empty())
    throw InputError("--update-baseline needs --baseline FILE, or 'baseline' in warpgauge.yaml");
  require_writable(config_.baseline);
}

void Check::read_baseline() { baseline_.emplace(config_.baseline, catalog(), request_.updates_baseline); }

const Capture& Check::collect(Settings settings, bool collects_all, int program_output) {
  auto& [catalog, contents, capture] = measured_;
  if (!request_.captures.empty()) return capture = load_captures(request_.captures, settings.selection);
  // Measuring in rounds decides only the warnings, so it cannot be used if `info` findings fail the check.
  contents.in_rounds = !collects_all && config_.fail_on != Severity::info;
  if (settings.experiments == ExperimentChoice::most_to_gain) settings.experiments = ExperimentChoice::for_rules;
  settings.needs_spread =
      !contents.in_rounds || !config_.baseline.empty() || !config_.budgets.empty() || !request_.rule_folders.empty();
  return capture = run_programs(catalog, contents, settings, config_.programs, program_output);
}

const MergeGate& Check::judge(GateOptions::AcceptCommand accept_command, const Listener& listener) {
  const Report& report = report_.emplace(measured_.catalog, measured_.capture, measured_.contents);
  const Strings& inputs = request_.captures.empty() ? config_.programs[0].command : request_.captures;
  GateOptions options{.allow_unmeasured = request_.allow_unmeasured,
                      .repository = repository_root(),
                      .anchor = config_file_.empty() ? Path(inputs[0]) : config_file_,
                      .accept_command = std::move(accept_command)};
  if (request_.updates_baseline) update_baseline(options, listener);
  options.baseline = baseline_->content ? &*baseline_->content : nullptr;
  return gate_.emplace(report, config_, options);
}

void Check::update_baseline(const GateOptions& options, const Listener& listener) {
  const Report& report = *report_;
  if (MergeGate(report, config_, options).exit_code >= ExitCode::unmeasured)
    return listener.notice("the baseline was not updated, because not everything was measured");
  const auto only = request_.only_kernel.empty() ? std::nullopt : std::optional(KernelPattern(request_.only_kernel));
  const Descriptor lock = lock_for_change(config_.baseline);
  const BaselineFile current(config_.baseline, catalog(), true);
  const Baseline fresh =
      updated(current.content ? &*current.content : nullptr, report, config_,
              {only ? &*only : nullptr, report.exit_code() == ExitCode::done, current.written != baseline_->written});
  if (const std::size_t judged = report.gated_kernels().size();
      fresh.kernels.size() > judged && !report.capture.filtered && !report.capture.has_every_kernel)
    listener.notice(concat("kept ", counted(fresh.kernels.size() - judged, "other kernel"),
                           ", because the capture does not say whether it is of all"));
  const std::string text = fresh.text();
  baseline_->content = Baseline::read(Yaml::parse(text, config_.baseline.string(), Yaml::Author::warpgauge), catalog());
  write_file(config_.baseline, text);
  listener.notice(concat("wrote ", config_.baseline.string(), " with ", counted(fresh.kernels.size(), "kernel")));
}

Measurement Check::into_measurement() && { return std::move(measured_); }

}  // namespace warpgauge
