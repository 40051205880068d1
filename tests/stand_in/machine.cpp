#include "machine.hpp"

#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>

namespace stand_in {

std::recursive_mutex& state_mutex() { return the<std::recursive_mutex>(); }

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::uint64_t timestamp() {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
}

bool must_fail(const char* name, const void* caller) {
  static const std::string& failing = *new std::string(setting("STAND_IN_FAIL"));
  static const std::string& log = *new std::string(setting("STAND_IN_CALLS"));
  Dl_info from{};
  if ((failing.empty() && log.empty()) || dladdr(caller, &from) == 0 ||
      !std::string_view(from.dli_fname).ends_with("libwarpgauge_inject.so"))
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
