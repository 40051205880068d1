#pragma once

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace warpgauge {

// The name under which a driver call is traced, or "". Traced are the calls that start work, wait, or may take long.
// The others are many, and tracing them would slow the program.
inline std::string traced_name_of(const std::string& call) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"cuLaunch",      "cuGraphLaunch", "cuGraphInstantiate", "cuMemcpy",          "cuMemset",
       "cuMemAlloc",    "cuMemFree",     "cuMemHostAlloc",     "cuMemHostRegister", "cuMemHostUnregister",
       "cuMemCreate",   "cuMemRelease",  "cuMemMap",           "cuMemUnmap",        "cuMemSetAccess",
       "cuMemPrefetch", "cuModuleLoad",  "cuLibraryLoad",      "cuStreamWait",      "cuProfilerSt"});
  const bool is_traced =
      has_text(call, "Synchronize") ||
      std::any_of(starts.begin(), starts.end(), [&call](std::string_view start) { return call.starts_with(start); });
  return is_traced ? call.substr(0, call.find("_v")) : "";
}

}  // namespace warpgauge
