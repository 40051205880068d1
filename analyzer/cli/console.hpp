#pragma once

// All that the commands print.

#include "options/measuring.hpp"

namespace warpgauge {

// A line on stderr, made printable.
void say(const std::string& text);
// Replaces the previous one; an empty text clears it.
void show_progress(const std::string& text);
// Prints what an operation has to say.
Listener terminal_listener();
// A parser that prints its warnings, and whose help fits the terminal.
OptionParser command_parser(std::string usage, std::string about);

// Where a command's report goes: the --log-file, or else stdout.
Style style_of(const OutputOptions& output);
void write_output(const OutputOptions& output, const std::string& text);
template <class Result>
void show(const Formats<Result>& formats, const Result& result, const OutputOptions& output) {
  write_output(output, formats.render(result, output.presentation(style_of(output))));
}
// The profiled program's stdout goes to stderr while a report that a script reads needs stdout.
SpawnOptions spawn_beside(const OutputOptions& output);

// Says why, and returns the exit code, if writing an output fails.
ExitCode attempt(const std::function<void()>& write);
// Saves the capture if -o was given.
ExitCode save(const Capture& capture, const MeasureOptions& options);
// Prints what went wrong in the run, on stderr.
void say_problems(const Report& report);
// Shows the report and its problems. A failure to write it, as on a full disk, goes into the exit code.
ExitCode show_run(const Formats<Report>& formats, const Measurement& measured, const OutputOptions& output);

}  // namespace warpgauge
