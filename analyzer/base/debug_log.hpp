#pragma once

// If WARPGAUGE_DEBUG_LOG names a file, the launcher and every collector append a log for bug reports to it: each failed
// driver or CUPTI call, each ignored error, and the steps of the measurement.

#include <exception>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpgauge {

inline constexpr const char* debug_log_variable = "WARPGAUGE_DEBUG_LOG";

// Logs to this file from now on, instead of the file that WARPGAUGE_DEBUG_LOG names.
void open_debug_log(const Path& file);
// The path of the current log file, for passing on to collectors. Empty if there is none.
Path debug_log_file();
bool debug_log_is_open();
void write_debug_line(const std::string& text);

template <class... Parts>
void debug_log(const Parts&... parts) {
  if (debug_log_is_open()) write_debug_line(concat(parts...));
}

// Runs an action whose failure need not be shown to the user, such as clean-up. An exception goes only to the debug
// log.
template <class Action>
void log_failure(Action action, const char* caller = __builtin_FUNCTION()) noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    debug_log("passed over in ", caller, ": ", error.what());
  }
}

}  // namespace warpgauge
