#include "base/debug_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>

#include "base/files.hpp"
#include "base/parallel.hpp"

namespace warpgauge {
namespace {

// Never closed: collectors write until their process ends.
int log_descriptor() {
  static const int descriptor =
      open(environment(debug_log_variable).value_or("").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  return descriptor;
}

}  // namespace

bool debug_log_is_open() { return log_descriptor() >= 0; }

// One write a line, so that those of several processes do not mix.
void write_debug_line(const std::string& text) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  std::array<char, 64> start{};
  std::snprintf(start.data(), start.size(), "%.4f %d/%u ", now.count(), getpid(), this_thread_number());
  write_all(log_descriptor(), concat(start.data(), printable(text), '\n'));
}

}  // namespace warpgauge
