#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

#include "cli/commands.hpp"

namespace warpgauge {
namespace {

std::size_t terminal_width(int descriptor) {
  constexpr double narrowest = 40;
  constexpr double widest = 160;
  double columns = parse_number(environment("COLUMNS").value_or("")).value_or(0);
  if (winsize size{}; columns <= 0 && ioctl(descriptor, TIOCGWINSZ, &size) == 0) columns = size.ws_col;
  return columns > 0 ? static_cast<std::size_t>(std::clamp(columns, narrowest, widest)) : Style().width;
}

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM").value_or("") != "dumb";
}

}  // namespace

ExitCode attempt(const std::function<void()>& write) {
  try {
    write();
    return ExitCode::done;
  } catch (const InputError& error) {
    say(error.what());
    return error.code();
  }
}

void say(const std::string& text) {
  show_progress("");
  write_all(STDERR_FILENO, concat("warpgauge: ", printable(text, true), '\n'));
}

// On a terminal, the line is updated in place. Otherwise a line is printed at most every 10 seconds.
void show_progress(const std::string& text) {
  using Clock = std::chrono::steady_clock;
  static const bool on_terminal = is_capable_terminal(STDERR_FILENO);
  static std::string showing;
  static Clock::time_point logged = Clock::now();
  if (on_terminal && std::exchange(showing, text) != text) {
    const std::string line = clipped("warpgauge: " + printable(text), terminal_width(STDERR_FILENO) - 1);
    write_all(STDERR_FILENO, concat("\r\x1b[K", text.empty() ? "" : line, '\r'));
  } else if (!on_terminal && !text.empty() && Clock::now() - logged > std::chrono::seconds(10)) {
    logged = Clock::now();
    say(text);
  }
}

Listener terminal_listener() {
  Strings command_names;
  for (const Command& command : commands()) command_names.emplace_back(command.name);
  return {show_progress, say, [](const std::string& text) { say("warning: " + text); }, command_names};
}

OptionParser command_parser(std::string usage, std::string about) {
  return {std::move(usage), std::move(about), terminal_listener().warning, style_of({})};
}

Style style_of(const OutputOptions& output) {
  if (!output.log_file.empty()) return {};
  return {terminal_width(STDOUT_FILENO),
          is_capable_terminal(STDOUT_FILENO) && environment("NO_COLOR").value_or("").empty()};
}

void write_output(const OutputOptions& output, const std::string& text) {
  if (!output.log_file.empty()) {
    write_file(output.log_file, text);
  } else if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) {  // a reader may leave early, as head does
    throw InputError(concat("cannot write the report: ", system_error_text()));
  }
}

SpawnOptions spawn_options_for(const OutputOptions& output) {
  return {.output = output.format != Format::text && output.log_file.empty() ? STDERR_FILENO : -1};
}

ExitCode save(const Capture& capture, const MeasureOptions& options) {
  if (options.output.empty()) return ExitCode::done;
  return attempt([&] { save_if_measured(capture, options.output, terminal_listener()); });
}

void say_problems(const Report& report) {
  const auto& launches = report.capture.launches;
  const auto incomplete = std::count_if(launches.begin(), launches.end(),
                                        [](const Launch& launch) { return launch.status != Status::measured; });
  if (incomplete > 0) {
    const auto first = std::find_if(report.launches.begin(), report.launches.end(),
                                    [](const auto& l) { return l.launch->status != Status::measured; });
    say(concat(incomplete, " of ", counted(launches.size(), "launch"), " could not be measured in full. ",
               first->name->brief, ": ", printable(first->launch->problem())));
  }
  for (const auto& problem : report.problems) say(printable(problem.text()));
  if (!report.capture.program_failure.empty()) say(concat("the program ", printable(report.capture.program_failure)));
}

ExitCode show_run(const Formats<Report>& formats, const Measurement& measured, const OutputOptions& output) {
  const Report report = measured.report();
  const ExitCode written = attempt([&] { show(formats, report, output); });
  say_problems(report);
  return std::max(written, report.exit_code());
}

}  // namespace warpgauge
