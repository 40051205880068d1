#include "machine.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <map>

namespace stand_in {

std::recursive_mutex& state_mutex() { return the<std::recursive_mutex>(); }

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::uint64_t timestamp() {
  timespec now{};
  clock_gettime(setting("STAND_IN_WSL").empty() ? CLOCK_REALTIME : CLOCK_MONOTONIC_RAW, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1000000000U + static_cast<std::uint64_t>(now.tv_nsec);
}

bool must_fail(const char* name, const void* caller) {
  static const std::string& failing = *new std::string(setting("STAND_IN_FAIL"));
  static const std::string& log = *new std::string(setting("STAND_IN_CALLS"));
  Dl_info from{};
  if ((failing.empty() && log.empty()) || dladdr(caller, &from) == 0 ||
      std::string_view(from.dli_fname).find("/libwarpgauge") == std::string_view::npos)
    return false;
  const std::lock_guard lock(state_mutex());
  if (!log.empty()) std::ofstream(log, std::ios::app) << name << '\n';
  return failing == std::string(name) + ':' + std::to_string(++the<std::map<std::string, int>>()[name]);
}

void crash(const std::string& why) {
  std::fprintf(stderr, "stand-in: %s\n", why.c_str());
  std::abort();
}

}  // namespace stand_in
