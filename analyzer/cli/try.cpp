#include "service/try.hpp"

#include <thread>

#include "cli/commands.hpp"
#include "service/sweep.hpp"
#include "view/trial.hpp"

namespace warpgauge {
namespace {

void add_variant_options(OptionParser& parser, TryRequest& request) {
  parser.group("Variants");
  const auto define = [&request](const std::string& text) {
    const std::size_t sign = text.find('=');
    if (sign == 0 || text.empty()) throw InputError(concat("-D takes NAME=VALUE,..., not '", text, "'"));
    request.defines.emplace_back(text.substr(0, sign), sign == std::string::npos
                                                           ? Strings{"1"}
                                                           : split_outside_parentheses(text.substr(sign + 1), ','));
  };
  parser.custom("-D,--define", "NAME=A,B,...", define, "Define a macro; each value is a variant");
  const auto sweep = [&parser](const char* flag, const char* hint, Strings& values, const char* help) {
    parser.custom(
        flag, hint, [&values](const std::string& text) { append(values, split_outside_parentheses(text, ',')); }, help);
  };
  sweep("--block", "XxYxZ,...", request.blocks,
        "The threads of a block, such as 128,256 or 32x8 (default: the capsule's)");
  sweep("--grid", "XxYxZ,...", request.grids,
        "The blocks; each may be a formula, such as 'ceil(4096/TILE)' or 'grid_x*256/block_x'");
  sweep("--shared", "BYTES,...", request.shared_sizes, "The dynamic shared memory of a block");
  parser.text("--kernel", "NAME", request.kernel,
              "The kernel of SOURCE (default: that of the capsule's name, or the only one)");
}

void add_tolerance_options(OptionParser& parser, Tolerance& tolerance) {
  parser.group("Comparing results (default: bit for bit)");
  const auto amount = [&parser](const std::string& flag, double& into, const char* help) {
    const auto set = [flag, &into](const std::string& text) {
      into = parse_number(text).value_or(-1);
      if (into < 0)
        throw InputError(concat(flag, " takes a number that is not negative, such as 1e-5, not '", text, "'"));
    };
    parser.custom(flag, "NUMBER", set, help);
  };
  amount("--rtol", tolerance.relative, "A floating-point value is close within atol + rtol * |the program's value|");
  amount("--atol", tolerance.absolute, "See --rtol");
  parser.choice("--type", element_type_names, element_type_names, tolerance.type,
                "The type of the arrays whose type is not in the kernel's signature");
}

void say_verdicts(const Trial& trial) {
  for (const TriedVariant& variant : trial.variants) {
    const KernelChange* change = variant.change();
    say(concat(label_of(trial, variant), ": ", result_text(variant.outcome),
               change != nullptr ? ", " + change->summary : ""));
  }
}

using FileTime = std::filesystem::file_time_type;
using FileTimes = std::map<Path, FileTime>;

FileTimes times_of(const std::vector<Path>& files) {
  FileTimes times;
  std::error_code ignored;
  for (const Path& file : files) times[file] = last_write_time(file, ignored);
  return times;
}

// A save during the last round counts too. `known` has the files' times from when that round `began`, but lacks the
// headers that it was the first to read.
void wait_for_a_save(const std::vector<Path>& files, FileTimes known, FileTime began) {
  constexpr std::chrono::milliseconds pause{10};
  for (const auto& [file, time] : times_of(files)) known.try_emplace(file, std::min(time, began));
  // An editor may remove a file before it writes the new one.
  while (times_of(files) == known || !exists(files.front())) std::this_thread::sleep_for(pause);
  std::this_thread::sleep_for(pause);
}

}  // namespace

ExitCode run_try(const Strings& arguments) {
  OptionParser parser = command_parser(
      "try [OPTIONS] CAPSULE SOURCE [-- NVCC FLAGS]",
      "Compiles SOURCE (CUDA C++, PTX or a cubin), runs its kernel on the inputs of a capsule that 'warpgauge lift' "
      "wrote, and says whether the result is the same, whether it is faster, and why. It exits with 1 if a result "
      "differs.");
  TryRequest request;
  Settings settings{.listener = terminal_listener()};
  OutputOptions output;
  bool watches = false;
  add_variant_options(parser, request);
  add_tolerance_options(parser, request.tolerance);
  parser.group("Running");
  parser.flag("--watch", watches, "Try again whenever SOURCE or a header of it is saved, until Ctrl-C");
  add_seconds_option(parser, "--timeout", settings.timeout_seconds,
                     "Fail a variant that takes longer than this (default: 10)");
  parser.list("--rules", "DIR", request.rule_folders, false, "Your own metrics and rules");
  add_debug_log_option(parser);
  output.add(parser, trial_formats.all());
  const auto [files, flags] = parser.parse(arguments);
  if (files.size() != 2) throw InputError("try takes a capsule and a source file; see 'warpgauge try --help'");
  output.check(parser, files_of(files, request.rule_folders));
  request.capsule = exists(Path(files[0])) || !exists(Path(files[0] + ".wgkernel")) ? files[0] : files[0] + ".wgkernel";
  request.source = files[1];
  request.compiler_flags = flags;

  Try session(request, settings);
  for (std::vector<Path> watched{request.source};;) {
    const FileTime began = FileTime::clock::now();
    const FileTimes before = times_of(watched);
    const std::unique_ptr<Tried> tried = session.run_round(watches ? say_verdicts : nullptr);
    show(trial_formats, tried->trial, output);
    for (const Problem& problem : tried->trial.problems) say(problem.text());
    if (!watches) return tried->trial.exit_code();
    for (const Path& file : tried->source_files) add_once(watched, file);
    say(concat("waiting for ", files[1], " to be saved; Ctrl-C ends"));
    wait_for_a_save(watched, before, began);
  }
}

}  // namespace warpgauge
