#include <unistd.h>

#include "base/secrets.hpp"
#include "capture/capture_file.hpp"
#include "cli/check_outcome.hpp"
#include "cli/commands.hpp"
#include "cli/measure.hpp"
#include "gate/baseline_update.hpp"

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
      if (!exists(symlink_status(folder / name))) continue;  // a dangling link must not pass for no file
      if (!found.empty())
        throw InputError(concat("'", folder.string(), "' has both ", join(config_names, " and "), "; keep one"));
      found = folder.lexically_proximate(std::filesystem::current_path()) / name;
    }
    if (!found.empty()) return found.lexically_normal();
    if (folder == root || !folder.has_relative_path()) return {};
  }
}

Capture run_programs(const Catalog& catalog, const Contents& contents, const Settings& settings,
                     const std::vector<GateConfig::Program>& programs, bool quiet) {
  for (const auto& program : programs) require_runnable(program.command, program.folder, {});
  Capture all;
  for (const auto& program : programs) {
    Settings own = settings;
    Selection& selection = own.selection;
    if (selection.include.empty()) selection.include = program.include;
    append(selection.exclude, program.exclude);
    Capture capture = measure(catalog, contents, own, program.command,
                              {program.environment, -1, quiet ? STDERR_FILENO : -1, -1, program.folder});
    for (auto& problem : capture.problems)
      problem.detail.insert(0, programs.size() > 1 ? program.command[0] + ": " : "");
    const bool failed = !capture.program_failure.empty();
    if (failed && programs.size() > 1)
      capture.program_failure = concat(program.command[0], ' ', capture.program_failure);
    capture.filtered = false;  // the configuration's own choice is the whole
    capture.has_every_kernel = true;
    capture.filters.clear();
    capture.note_filter(settings.selection);
    all.append(std::move(capture));
    if (failed) break;
  }
  return all;
}

// The baseline as it is on disk. Other runs may be updating it too.
struct BaselineFile {
  BaselineFile(const Path& path, bool may_be_missing) {
    if (path.empty()) return;
    if (!exists(path) && !may_be_missing)
      throw InputError(concat("the baseline '", path.string(), "' does not exist; --update-baseline makes it"));
    if (!exists(path) || (may_be_missing && std::filesystem::is_empty(path))) return;
    written = last_write_time(path);
    content = Baseline::read(Yaml::load(path, Yaml::Author::warpgauge));
  }

  std::optional<Baseline> content;
  std::filesystem::file_time_type written{};
};

void update_baseline(const Report& report, const GateConfig& config, const GateOptions& options,
                     const KernelPattern* only, BaselineFile& baseline) {
  if (const ExitCode code = MergeGate(report, config, options).exit_code; code >= ExitCode::unmeasured) {
    say("the baseline was not updated, because not everything was measured");
    return;
  }
  const Descriptor lock = lock_for_change(config.baseline);
  const BaselineFile current(config.baseline, true);
  const Baseline fresh = updated(current.content ? &*current.content : nullptr, report, config,
                                 {only, report.exit_code() == ExitCode::done, current.written != baseline.written});
  if (const std::size_t judged = report.gated_kernels().size();
      fresh.kernels.size() > judged && !report.capture.filtered && !report.capture.has_every_kernel)
    say(concat("kept ", counted(fresh.kernels.size() - judged, "other kernel"),
               ", because the capture does not say whether it is of all"));
  const std::string text = fresh.text();
  baseline.content = Baseline::read(Yaml::parse(text, config.baseline.string(), Yaml::Author::warpgauge));
  write_file(config.baseline, text);
  say(concat("wrote ", config.baseline.string(), " with ", counted(fresh.kernels.size(), "kernel")));
}

// This command again, narrowed to the kernel where that does not change which of its launches is chosen.
std::string accept_command(const OptionParser& parser, const GateConfig& config, const KernelName& kernel,
                           const std::string& exact_name, const Strings& captures, const Strings& program) {
  const bool narrow = !parser.given("-s") && !parser.given("-c") && !parser.given("--kernel-name-base");
  Strings words{"warpgauge", "check"};
  append(words,
         parser.words_but({"--format", "--log-file", "-o", "-f", "--update-baseline", "--only", narrow ? "-k" : ""}));
  if (config.baseline.empty()) append(words, {"--baseline", "warpgauge-baseline.yaml"});
  append(words, {"--update-baseline", "--only", exact_name});
  if (narrow) append(words, {"-k", Pattern::literal(kernel.function)});
  append(words, captures);
  if (!program.empty()) words.emplace_back("--");
  append(words, mask_secrets(program));
  return shell_line(words);
}

struct GateFiles {
  Path config_path;
  Catalog catalog;
  GateConfig config;
};

// Adds the configuration's own folders.
GateFiles read_gate(const std::string& config_file, Strings& folders) {
  const Path path = config_file.empty() ? find_config(repository_root()) : Path(config_file);
  const Yaml file = path.empty() ? Yaml() : Yaml::load(path);
  for (const Path& folder : GateConfig::definition_folders(file, path.parent_path()))
    folders.push_back(folder.string());
  GateFiles files{path, load_catalog(folders)};
  if (!path.empty()) files.config = GateConfig::read(file, path.parent_path(), files.catalog);
  return files;
}

}  // namespace

Catalog load_gate_catalog(const std::string& config_file, Contents& contents) {
  Strings folders;
  GateFiles files = read_gate(config_file, folders);
  contents = {.all_rules = true, .also_measure = gate_needs(files.catalog, files.config)};
  return std::move(files.catalog);
}

namespace {

ExitCode check(const Strings& arguments, OutcomeReport& outcome) {
  OptionParser parser("check [OPTIONS] [CAPTURE... | -- PROGRAM [ARGS]]",
                      "The merge gate: judges every distinct kernel by the rules, and by the budgets, waivers and "
                      "baseline of warpgauge.yaml. With "
                      "neither captures nor a program, it runs the programs of that file.");
  MeasureOptions measuring;
  OutputOptions output;
  GateOptions options{.repository = repository_root()};
  std::string config_file;
  std::string baseline_file;
  std::string fail_on;
  std::string only;
  Strings folders;
  bool update = false;
  parser.text("--config", "FILE", config_file,
              "The configuration (default: the nearest warpgauge.yaml in the repository)");
  parser.list("--rules", "DIR", folders, false, "Your own metrics and rules");
  parser.choice("--fail-on", fail_on_names, fail_on,
                "The least severity of a finding that fails the check (default: warning)");
  parser.text("--baseline", "FILE", baseline_file,
              "Pass the findings that this file knows, and fail regressions against it");
  parser.flag("--update-baseline", update, "Write that file from this run");
  parser.text("--only", "KERNEL", only, "With --update-baseline: write the entry of this kernel alone");
  parser.flag("--allow-unmeasured", options.allow_unmeasured, "Do not exit with 3 for what could not be evaluated");
  measuring.add(parser);
  output.add(parser, check_formats);
  const auto [captures, command] = parser.parse(arguments);
  if (!captures.empty() && !command.empty()) throw InputError("give either captures or '-- PROGRAM', not both");
  if (!captures.empty() && !is_capture_file(captures[0]) && find_on_path(captures[0]) &&
      !has_text(captures[0], ".wgcap")) {
    throw InputError(concat("'", captures[0], "' is not a capture; to run a program, put '--' before it"));
  }

  GateFiles gate_files = read_gate(config_file, folders);
  const Path& config_path = gate_files.config_path;
  Catalog& catalog = gate_files.catalog;
  GateConfig& config = gate_files.config;
  if (!fail_on.empty())
    config.fail_on = fail_on_named(static_cast<std::size_t>(
        std::find(fail_on_names.begin(), fail_on_names.end(), fail_on) - fail_on_names.begin()));
  if (!baseline_file.empty()) config.baseline = baseline_file;
  outcome.protect(config.baseline);
  if (!update) parser.warn_of({"--only"}, "without --update-baseline");
  const std::optional<KernelPattern> only_kernel = only.empty() ? std::nullopt : std::optional(KernelPattern(only));
  if (!command.empty()) config.programs = {{command}};
  if (captures.empty() && config.programs.empty())
    throw InputError("name captures, or '-- PROGRAM', or 'programs' in a warpgauge.yaml");
  if (update && config.baseline.empty())
    throw InputError("--update-baseline needs --baseline FILE, or 'baseline' in warpgauge.yaml");
  std::vector<Path> files = files_of(command.empty() ? captures : Strings{command[0]}, folders);
  files.push_back(config_path);
  if (update) require_writable(config.baseline);
  if (update) require_distinct("--update-baseline", config.baseline, files);
  files.push_back(config.baseline);
  measuring.check(parser, captures.empty(), files);
  files.emplace_back(measuring.output);
  output.check(parser, files);

  BaselineFile baseline(config.baseline, update);
  outcome.write_unfinished(catalog, output);

  Contents contents{.all_rules = true, .also_measure = gate_needs(catalog, config)};
  // A capture or a page is read for more than the verdict, and notes can fail only if all rules are decided.
  contents.in_rounds =
      captures.empty() && measuring.output.empty() && output.format != "html" && config.fail_on != Severity::info;
  Settings settings = measuring.settings();
  settings.needs_spread =
      !contents.in_rounds || !config.baseline.empty() || !config.budgets.empty() || !folders.empty();
  const Capture capture = captures.empty()
                              ? run_programs(catalog, contents, settings, config.programs, output.takes_stdout())
                              : load_captures(captures, measuring.selection);
  const ExitCode saved = attempt([&] { measuring.save(capture); });
  const Report report(catalog, capture, contents);
  options.anchor =
      config_path.empty() ? Path(captures.empty() ? config.programs[0].command[0] : captures[0]) : config_path;
  options.accept_command = [&, inputs = captures, program = command](const KernelName& kernel,
                                                                     const std::string& name) {
    return accept_command(parser, config, kernel, name, inputs, program);
  };
  if (update) update_baseline(report, config, options, only_kernel ? &*only_kernel : nullptr, baseline);
  options.baseline = baseline.content ? &*baseline.content : nullptr;
  const MergeGate gate(report, config, options);
  const ExitCode written = attempt([&] { output.write(render_gate(gate, output)); });
  if (output.format != "text" || !output.log_file.empty()) {
    for (const auto& warning : gate.warnings) say("warning: " + warning);
    say(concat("check ", gate.outcome(), ". ", gate.summary()));
  }
  // Returning would free the report piece by piece, which takes a quarter as long as making it.
  std::exit(static_cast<int>(std::max({gate.exit_code, saved, written})));
}

}  // namespace

ExitCode run_check(const Strings& arguments) {
  OutcomeReport outcome(arguments);
  try {
    return check(arguments, outcome);
  } catch (const std::exception& error) {
    outcome.write_failure(error);
    throw;
  }
}

}  // namespace warpgauge
