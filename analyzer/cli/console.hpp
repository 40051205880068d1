#pragma once

// Terminal and file output for the commands.

#include "options/measuring.hpp"

namespace warpgauge {

// Prints a line on stderr, with control characters replaced.
void say(const std::string& text);
// Replaces the previous progress line. An empty text clears it.
void show_progress(const std::string& text);
// A Listener that prints progress, notices and warnings on stderr.
Listener terminal_listener();
// A parser that prints its warnings, and whose help fits the terminal.
OptionParser command_parser(std::string usage, std::string about);

// The width and colours for the report's destination, which is the --log-file or else stdout.
Style style_of(const OutputOptions& output);
void write_output(const OutputOptions& output, const std::string& text);
template <class Result>
void show(const Formats<Result>& formats, const Result& result, const OutputOptions& output) {
  write_output(output, formats.render(result, output.presentation(style_of(output))));
}
// Options that redirect the profiled program's stdout to stderr if a machine-readable report is going to stdout.
SpawnOptions spawn_options_for(const OutputOptions& output);

// Runs `write`. If that throws InputError, prints the message and returns the error's exit code.
ExitCode attempt(const std::function<void()>& write);
// Saves the capture if -o was given.
ExitCode save(const Capture& capture, const MeasureOptions& options);
// Prints what went wrong in the run, on stderr.
void say_problems(const Report& report);
// Shows the report and its problems. A failure to write it, as on a full disk, goes into the exit code.
ExitCode show_run(const Formats<Report>& formats, const Measurement& measured, const OutputOptions& output);

}  // namespace warpgauge
