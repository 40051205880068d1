#pragma once

// For bug reports. If WARPGAUGE_DEBUG_LOG names a file, the launcher and every collector append to it each failed
// driver or CUPTI call, each error that was passed over, and the steps of measuring.

#include <exception>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpgauge {

inline constexpr const char* debug_log_variable = "WARPGAUGE_DEBUG_LOG";

// Writes to this file from now on, in place of the variable's.
void open_debug_log(const Path& file);
// The file in use, which a collector must be told of; or an empty path.
Path debug_log_file();
bool debug_log_is_open();
void write_debug_line(const std::string& text);

template <class... Parts>
void debug_log(const Parts&... parts) {
  if (debug_log_is_open()) write_debug_line(concat(parts...));
}

// Runs what may fail without the user having to know, such as clean-up.
template <class Action>
void log_failure(Action action, const char* caller = __builtin_FUNCTION()) noexcept {
  try {
    action();
  } catch (const std::exception& error) {
    debug_log("passed over in ", caller, ": ", error.what());
  }
}

}  // namespace warpgauge
