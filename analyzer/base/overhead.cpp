#include "base/overhead.hpp"

#include <pthread.h>

#include <atomic>
#include <mutex>

#include "base/host_clock.hpp"

namespace warpgauge::overhead {
namespace {

std::atomic<bool> counts_overhead{false};

struct OverheadLedger {
  std::mutex mutex;
  int threads = 0;          // that are held up now
  std::uint64_t since = 0;  // when the first of them was
  std::uint64_t earlier = 0;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> marks, hold_ups;

  [[nodiscard]] std::uint64_t total_at(std::uint64_t now) const {
    return earlier + (threads > 0 && now > since ? now - since : 0);
  }
  void note_hold_up(std::uint64_t start, std::uint64_t now) {
    marks.emplace_back(now, total_at(now));
    hold_ups.emplace_back(start, now);
  }
};

// Never destroyed, since CUDA calls come until the process ends.
OverheadLedger& overhead_ledger() {
  static auto& ledger = *[] {
    // A forked child may have inherited the mutex locked.
    pthread_atfork(nullptr, nullptr, [] { counts_overhead = false; });
    return new OverheadLedger;
  }();
  return ledger;
}

}  // namespace

void start() {
  OverheadLedger& ledger = overhead_ledger();
  const std::lock_guard lock(ledger.mutex);
  ledger.earlier = 0;
  ledger.marks.clear();
  ledger.hold_ups.clear();
  counts_overhead = true;
}

void stop() { counts_overhead = false; }

bool is_counted() { return counts_overhead; }

Scope::Scope() : is_counted_(counts_overhead) {
  if (!is_counted_) return;
  const std::uint64_t now = host_time();
  OverheadLedger& ledger = overhead_ledger();
  const std::lock_guard lock(ledger.mutex);
  if (ledger.threads++ == 0) ledger.since = now;
}

Scope::~Scope() {
  if (!is_counted_) return;
  OverheadLedger& ledger = overhead_ledger();
  const std::lock_guard lock(ledger.mutex);
  if (ledger.threads == 1) {
    const std::uint64_t now = host_time();
    if (now >= ledger.since + shortest_hold_up) ledger.note_hold_up(ledger.since, now);
    ledger.earlier = ledger.total_at(now);
  }
  --ledger.threads;
}

void add(std::uint64_t ns) {
  if (!counts_overhead) return;
  OverheadLedger& ledger = overhead_ledger();
  const std::lock_guard lock(ledger.mutex);
  ledger.earlier += ns;
  if (ns < shortest_hold_up) return;
  const std::uint64_t now = host_time();
  ledger.note_hold_up(now - ns, now);
}

std::uint64_t total() {
  if (!counts_overhead) return 0;
  const std::lock_guard lock(overhead_ledger().mutex);
  return overhead_ledger().total_at(host_time());
}

std::uint64_t mark() {
  if (!counts_overhead) return host_time();
  OverheadLedger& ledger = overhead_ledger();
  const std::lock_guard lock(ledger.mutex);
  const std::uint64_t now = host_time();
  ledger.marks.emplace_back(now, ledger.total_at(now));
  return now;
}

std::vector<std::pair<std::uint64_t, std::uint64_t>> take_marks() {
  if (!counts_overhead) return {};
  const std::lock_guard lock(overhead_ledger().mutex);
  return std::exchange(overhead_ledger().marks, {});
}

std::vector<std::pair<std::uint64_t, std::uint64_t>> take_hold_ups() {
  if (!counts_overhead) return {};
  const std::lock_guard lock(overhead_ledger().mutex);
  return std::exchange(overhead_ledger().hold_ups, {});
}

}  // namespace warpgauge::overhead
