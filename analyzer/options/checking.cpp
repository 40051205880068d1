#include "options/checking.hpp"

#include "base/secrets.hpp"
#include "capture/capture_file.hpp"
#include "run/capsules/capsules.hpp"

namespace warpgauge {

CheckOptions::CheckOptions(OptionParser& parser) : parser_(parser) {
  parser.text("--config", "FILE", request_.config_file,
              "The configuration (default: the nearest warpgauge.yaml in the repository)");
  parser.list("--rules", "DIR", request_.rule_folders, false, "Your own metrics and rules");
  parser.choice("--fail-on", fail_on_names, fail_on_,
                "The least severity of a finding that fails the check (default: warning)");
  parser.text("--baseline", "FILE", baseline_,
              "Pass the findings that this file knows, and fail regressions against it");
  parser.flag("--update-baseline", request_.updates_baseline, "Write that file from this run");
  parser.text("--only", "KERNEL", request_.only_kernel, "With --update-baseline: write the entry of this kernel alone");
  parser.flag("--allow-unmeasured", request_.allow_unmeasured, "Do not exit with 3 for what could not be evaluated");
  measuring.add(parser);
  output.add(parser, check_formats.all());
}

CheckRequest CheckOptions::parse(const Strings& arguments) {
  const auto [captures, command] = parser_.parse(arguments);
  if (!captures.empty() && !command.empty()) throw InputError("give either captures or '-- PROGRAM', not both");
  if (!captures.empty() && !is_capture_file(captures[0]) && find_on_path(captures[0]) &&
      !has_text(captures[0], ".wgcap")) {
    throw InputError(concat("'", captures[0], "' is not a capture; to run a program, put '--' before it"));
  }
  for (const auto& file : captures)
    (names_a_capsule({file}, {}) ? request_.capsules : request_.captures).push_back(file);
  if (!request_.capsules.empty() && !request_.captures.empty())
    throw InputError("give either captures or capsules, not both");
  request_.program = command;
  request_.baseline = baseline_;
  if (!fail_on_.empty()) {
    const auto choice = std::find(fail_on_names.begin(), fail_on_names.end(), fail_on_) - fail_on_names.begin();
    request_.fail_on = fail_on_named(static_cast<std::size_t>(choice));
  }
  return request_;
}

void CheckOptions::validate(const Check& check) {
  const CheckRequest& request = check.request();
  if (!request.updates_baseline) parser_.warn_no_effect({"--only"}, "without --update-baseline");
  check.validate();
  std::vector<Path> files =
      files_of(request.program.empty() ? request.captures : Strings{request.program[0]}, request.rule_folders);
  append(files, files_of(request.capsules));
  files.push_back(check.config_file());
  if (request.updates_baseline) require_distinct("--update-baseline", check.baseline_file(), files);
  files.push_back(check.baseline_file());
  measuring.check(parser_, request.captures.empty(), files);
  files.emplace_back(measuring.output);
  output.check(parser_, files);
}

// Repeats the current command with --update-baseline. It adds -k for the kernel, unless that could change which launch
// is selected.
GateOptions::AcceptCommand CheckOptions::accept_command(const Check& check) const {
  return [this, &check](const KernelName& kernel, const std::string& exact_name) {
    const bool narrow = !parser_.given("-s") && !parser_.given("-c") && !parser_.given("--kernel-name-base");
    Strings words{"warpgauge", "check"};
    append(words, parser_.arguments_except(
                      {"--format", "--log-file", "-o", "-f", "--update-baseline", "--only", narrow ? "-k" : ""}));
    if (check.baseline_file().empty()) append(words, {"--baseline", "warpgauge-baseline.yaml"});
    append(words, {"--update-baseline", "--only", exact_name});
    if (narrow) append(words, {"-k", Pattern::literal(kernel.function)});
    append(words, request_.captures);
    append(words, request_.capsules);
    if (!request_.program.empty()) words.emplace_back("--");
    append(words, mask_secrets(request_.program));
    return shell_line(words);
  };
}

}  // namespace warpgauge
