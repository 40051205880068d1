#include "cli/cost_ceiling.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "analysis/expansion.hpp"
#include "analysis/report.hpp"
#include "cli/options.hpp"

namespace warpgauge {
namespace {

// docs/formats.md states these. Real captures stay far below the terms that grow.
constexpr double free_bytes = 450e6;
constexpr double bytes_per_file_byte = 1000;
constexpr double free_seconds = 1.5;
constexpr double seconds_per_launch = 3e-3;
constexpr double seconds_per_file_byte = 2e-5;

#ifdef __SANITIZE_ADDRESS__
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

std::atomic<double> most_bytes{free_bytes};
std::atomic<double> most_seconds{free_seconds};

bool trusted() { return environment("WARPGAUGE_TRUST_CAPTURES") == "1"; }

// The peak that getrusage gives is inherited from the parent, so it cannot serve.
double resident_bytes() {
  double pages = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

// Time in user mode, which a busy machine does not stretch.
double seconds_used() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec) + static_cast<double>(usage.ru_utime.tv_usec) / 1e6;
}

std::string over_the_limits(const char* why) {
  return concat("the capture is over the limits: it ", why,
                " for its size. Choose fewer launches with -k or -c, or set WARPGAUGE_TRUST_CAPTURES=1");
}

void watch(const std::stop_token& stop, double start) {
  for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    const bool too_large = resident_bytes() > most_bytes;
    // A launch earns its time only once it is reached, so that many slow ones are stopped early.
    const double earned = seconds_per_launch * static_cast<double>(Report::launches_analysed);
    if (!too_large && seconds_used() - start <= most_seconds + earned) continue;
    say(over_the_limits(too_large ? "takes too much memory" : "takes too much time"));
    std::_Exit(static_cast<int>(ExitCode::bad_input));
  }
}

}  // namespace

void refuse_if_it_expands_too_far(const Capture& capture) {
  const double most = free_bytes + bytes_per_file_byte * static_cast<double>(capture.file_bytes);
  if (!trusted() && expanded_bytes(capture, most) > most) throw InputError(over_the_limits("expands too far"));
}

void limit_cost_of(const Capture& capture) {
  if (sanitized || trusted()) return;
  const auto file_bytes = static_cast<double>(capture.file_bytes);
  most_bytes += bytes_per_file_byte * file_bytes;
  most_seconds += seconds_per_file_byte * file_bytes;
  static const std::jthread watcher(watch, seconds_used());
}

}  // namespace warpgauge
