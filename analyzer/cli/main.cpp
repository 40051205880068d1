#include <csignal>

#include "base/version.hpp"
#include "cli/commands.hpp"
#include "collect/cupti/host/host.hpp"

namespace warpgauge {
namespace {

ExitCode print_version() {
  std::string cupti;
  try {
    cupti = cupti_in_use();
  } catch (const MeasureError& error) {
    cupti = concat("none: ", error.what());
  }
  write_output({}, concat("warpgauge ", version(), "\nCUPTI ", cupti, "\n"));
  return ExitCode::done;
}

ExitCode dispatch(const Strings& arguments) try {
  if (arguments.empty()) throw InputError("name a program to profile, or a command; see 'warpgauge --help'");
  if (arguments[0] == "--version" || arguments[0] == "-v") return print_version();
  const bool help = arguments[0] == "help";
  for (const Command& command : commands()) {
    if (help && arguments.back() == command.name) return command.run({"--help"});
    if (arguments[0] == command.name) return command.run({arguments.begin() + 1, arguments.end()});
  }
  return run_profile(help ? Strings{"--help"} : arguments);
} catch (const HelpWanted& help) {
  write_output({}, help.text);
  return ExitCode::done;
}

}  // namespace
}  // namespace warpgauge

int main(int argc, char** argv) {
  using warpgauge::ExitCode;
  // Ignore these signals with an empty handler. SIG_IGN would be inherited by the profiled program.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});
  ExitCode code = ExitCode::done;
  try {
    code = warpgauge::dispatch({argv + 1, argv + argc});
  } catch (const warpgauge::Error& error) {
    warpgauge::say(error.what());
    code = error.code();
  } catch (const std::exception& error) {
    warpgauge::say(error.what());
    code = ExitCode::bad_input;
  }
  return static_cast<int>(code);
}
