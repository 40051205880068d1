#include "base/debug_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>

#include "base/files.hpp"
#include "base/parallel.hpp"

namespace warpgauge {
namespace {

struct LogFile {
  explicit LogFile(const Path& name)
      : path(name.empty() ? name : absolute(name)),
        descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {}
  Path path;
  int descriptor;
};

// No log is ever closed or freed, since collectors write until their process ends.
std::atomic<const LogFile*>& current_log() {
  static std::atomic<const LogFile*> log = new LogFile(environment(debug_log_variable).value_or(""));
  return log;
}

int log_descriptor() { return current_log().load()->descriptor; }

}  // namespace

void open_debug_log(const Path& file) {
  if (absolute(file) != debug_log_file()) current_log() = new LogFile(file);
}

Path debug_log_file() { return current_log().load()->path; }

bool debug_log_is_open() { return log_descriptor() >= 0; }

// Each line is written with a single write(), so that the lines of several processes do not interleave.
void write_debug_line(const std::string& text) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  std::array<char, 64> start{};
  std::snprintf(start.data(), start.size(), "%.4f %d/%u ", now.count(), getpid(), this_thread_number());
  write_all(log_descriptor(), concat(start.data(), printable(text), '\n'));
}

}  // namespace warpgauge
