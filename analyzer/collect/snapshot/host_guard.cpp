#include "collect/snapshot/host_guard.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

namespace warpgauge {
namespace {

constexpr std::uint64_t copies_per_area = 5;
constexpr std::chrono::milliseconds time_to_see_cpu_writes{3};

// Calls `action` with each index at which the two differ.
template <class Action>
void for_each_difference(const std::vector<char>& a, const std::vector<char>& b, Action action) {
  constexpr std::size_t block = 4096;
  for (std::size_t start = 0; start < a.size(); start += block) {
    const std::size_t end = std::min(a.size(), start + block);
    if (std::memcmp(&a[start], &b[start], end - start) == 0) continue;
    for (std::size_t i = start; i < end; ++i) {
      if (a[i] != b[i]) action(i);
    }
  }
}

}  // namespace

HostGuard::HostGuard(Device& device, const std::vector<Span>& spans) : device_(device), empty_(spans.empty()) {
  std::uint64_t total = 0;
  for (const Span span : spans) total += span.size;
  if (total > 0 && total * copies_per_area > device.free_host_bytes() / 2) {
    throw Skip(cannot_replay(
        concat("It can reach ", total >> 20U, " MiB of managed or mapped host memory, too much to save.")));
  }
  for (const Span span : spans) {
    Area& area = areas_.emplace_back(Area{span.base, std::vector<char>(span.size), {}, {}, {}});
    device_.read(span.base, area.before);
  }
}

void HostGuard::read(const Area& area) {
  now_.resize(area.before.size());
  device_.read(area.base, now_);
}

void HostGuard::close() {
  for (Area& area : areas_) {
    read(area);
    if (now_ == area.before) continue;
    area.after = area.expected = now_;
    area.mask.resize(now_.size());
    for_each_difference(area.before, area.after, [&area](std::size_t i) { area.mask[i] = 1; });
  }
  std::erase_if(areas_, [](const Area& area) { return area.mask.empty(); });
  if (!areas_.empty()) std::this_thread::sleep_for(time_to_see_cpu_writes);
}

// A byte that changed while no kernel ran was written by the CPU. Its whole word is then left alone.
void HostGuard::notice_cpu_writes(Area& area) {
  read(area);
  for_each_difference(area.expected, now_, [&](std::size_t i) {
    cpu_active_ = true;
    const std::size_t word = i / 4 * 4;
    std::fill_n(&area.mask[word], std::min<std::size_t>(4, now_.size() - word), 0);
    area.before[i] = area.after[i] = now_[i];
  });
  area.expected.swap(now_);
}

void HostGuard::write(Area& area, const std::vector<char>& bytes, const std::vector<char>& mask) {
  device_.write_masked(area.base, bytes, mask);
  for (std::size_t i = 0; i < bytes.size(); ++i) area.expected[i] = mask[i] != 0 ? bytes[i] : area.expected[i];
}

void HostGuard::rewind() {
  if (unobserved_replay_) observe();
  for (Area& area : areas_) {
    notice_cpu_writes(area);
    write(area, area.before, area.mask);
  }
  unobserved_replay_ = true;
}

bool HostGuard::observe() {
  bool same = true;
  for (Area& area : areas_) {
    read(area);
    bool differs = false;
    for_each_difference(area.after, now_, [&](std::size_t i) { differs = differs || area.mask[i] != 0; });
    std::vector<char> not_the_kernels;
    if (differs && cpu_active_) {
      // A byte that the replay did not write again was written by the CPU during the program's launch.
      not_the_kernels.resize(now_.size());
      for_each_difference(area.after, now_, [&](std::size_t i) {
        if (area.mask[i] != 0 && now_[i] == area.before[i]) std::swap(area.mask[i], not_the_kernels[i]);
      });
    } else if (differs) {
      // The kernel varies from run to run, so its other writes must be undone too.
      for_each_difference(area.expected, now_, [&area](std::size_t i) { area.mask[i] = 1; });
      same = false;
    }
    for_each_difference(area.expected, now_, [&](std::size_t i) {
      if (area.mask[i] == 0) area.before[i] = area.after[i] = now_[i];
    });
    area.expected.swap(now_);
    if (!not_the_kernels.empty()) write(area, area.after, not_the_kernels);
  }
  unobserved_replay_ = false;
  return same;
}

void HostGuard::put_back() {
  if (unobserved_replay_) observe();
  for (Area& area : areas_) {
    notice_cpu_writes(area);
    write(area, area.after, area.mask);
  }
}

}  // namespace warpgauge
