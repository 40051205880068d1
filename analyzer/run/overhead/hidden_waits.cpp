#include "run/overhead/hidden_waits.hpp"

#include <map>
#include <span>

namespace warpgauge {
namespace {

constexpr Nanoseconds shortest_wait = 1'000'000;

// The first copy to the device after a kernel.
struct Upload {
  HostCall* call;
  Nanoseconds wait;     // the host's own time since that kernel, outside CUDA's calls
  Nanoseconds held_up;  // the overhead since the last upload that followed the same kernel
};

std::map<std::uint32_t, std::vector<Upload>> uploads_by_kernel_before(std::vector<HostCall>& calls,
                                                                      const CountedOverhead& counted) {
  std::map<std::uint32_t, std::vector<Upload>> uploads;
  const Event* kernel = nullptr;
  Nanoseconds wait = 0, last_end = 0, last_upload = 0;
  for (HostCall& call : calls) {
    if (call.event == nullptr) continue;
    const Nanoseconds since = std::exchange(last_end, call.end);
    wait += std::max<Nanoseconds>(0, call.start - since - counted.between(since, call.start) - call.uncounted);
    if (call.work.empty()) continue;
    if (call.work.back()->kind == EventKind::kernel) {
      kernel = call.work.back();
      wait = 0;
    } else if (kernel != nullptr && call.work.front()->direction == CopyDirection::to_device) {
      std::vector<Upload>& like = uploads[std::exchange(kernel, nullptr)->subject];
      like.push_back({&call, wait, counted.between(like.empty() ? last_upload : like.back().call->start, call.start)});
    }
    if (call.work.front()->direction == CopyDirection::to_device) last_upload = call.start;
  }
  return uploads;
}

// A wait that recurs. No single stall, such as a checkpoint, counts.
Nanoseconds long_wait_of(std::span<const Upload> uploads) {
  constexpr std::size_t one_in = 16;
  std::vector<Nanoseconds> waits;
  for (const Upload& upload : uploads) waits.push_back(upload.wait);
  std::sort(waits.rbegin(), waits.rend());
  return waits.size() < 2 ? 0 : waits[std::max<std::size_t>(1, waits.size() / one_in)];
}

// Several workers deliver in bursts, so it is a mean. They are ahead from a long hold-up until the program waits for
// them again. A short hold-up only shortens the next wait.
Nanoseconds usual_wait_of(std::span<const Upload> uploads, Nanoseconds long_wait) {
  Nanoseconds sum = 0, count = 0;
  bool is_ahead = false;
  for (const Upload& upload : uploads) {
    is_ahead = is_ahead || 2 * upload.held_up >= long_wait;
    if (!is_ahead) {
      sum += std::min(upload.wait, long_wait) + upload.held_up;
      ++count;
    }
    is_ahead = is_ahead && 2 * upload.wait < long_wait;
  }
  return count > 1 ? sum / count : 0;
}

void restore(std::span<const Upload> uploads) {
  const Nanoseconds long_wait = long_wait_of(uploads);
  if (long_wait < shortest_wait) return;
  const Nanoseconds usual = usual_wait_of(uploads, long_wait);
  // Where the thread prepares its batches itself, a hold-up does not shorten that.
  const Upload& most_held = *std::max_element(uploads.begin(), uploads.end(),
                                              [](const auto& a, const auto& b) { return a.held_up < b.held_up; });
  if (2 * (usual - most_held.wait) < std::min(usual, most_held.held_up)) return;
  constexpr int most_queued = 64;  // batches
  Nanoseconds lead = 0;
  int since_hold_up = 0;
  for (const Upload& upload : uploads) {
    since_hold_up = 2 * upload.held_up >= long_wait ? 0 : since_hold_up + 1;
    lead = upload.held_up + (since_hold_up < most_queued ? lead : 0);
    const Nanoseconds hidden = std::clamp<Nanoseconds>(usual - upload.wait, 0, lead);
    upload.call->uncounted -= hidden;
    lead = 2 * upload.wait >= long_wait ? 0 : lead - hidden;  // a wait shows that the workers' queue is empty
  }
}

}  // namespace

void restore_hidden_waits(std::vector<HostCall>& calls, const CountedOverhead& counted) {
  for (const auto& [kernel, uploads] : uploads_by_kernel_before(calls, counted)) restore(uploads);
}

}  // namespace warpgauge
