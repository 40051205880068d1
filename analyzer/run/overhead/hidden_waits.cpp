#include "run/overhead/hidden_waits.hpp"

#include <map>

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
  Nanoseconds wait = 0, last_end = 0;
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
      like.push_back({&call, wait, counted.between(like.empty() ? 0 : like.back().call->start, call.start)});
    }
  }
  return uploads;
}

// Several workers deliver in bursts, so it is a mean. No single stall, such as a checkpoint, may dominate it.
Nanoseconds usual_wait(std::vector<Nanoseconds> waits) {
  constexpr std::size_t one_in = 16;
  std::sort(waits.rbegin(), waits.rend());
  if (waits.size() < 2 || waits[std::max<std::size_t>(1, waits.size() / one_in)] < shortest_wait) return 0;
  Nanoseconds sum = 0;
  for (const Nanoseconds wait : waits) sum += std::min(wait, waits[1]);
  return sum / static_cast<Nanoseconds>(waits.size());
}

void restore(const std::vector<Upload>& uploads) {
  // The workers are ahead from a hold-up until the program waits for them again.
  std::vector<Nanoseconds> undisturbed;
  bool is_ahead = false;
  for (const Upload& upload : uploads) {
    if (!is_ahead && upload.held_up < shortest_wait && &upload != uploads.data()) undisturbed.push_back(upload.wait);
    is_ahead = upload.held_up >= shortest_wait || (is_ahead && upload.wait < shortest_wait);
  }
  const Nanoseconds usual = usual_wait(std::move(undisturbed));
  Nanoseconds lead = 0;
  for (const Upload& upload : uploads) {
    lead += upload.held_up;
    const Nanoseconds hidden = std::clamp<Nanoseconds>(usual - upload.wait, 0, lead);
    upload.call->uncounted -= hidden;
    // The workers' queue is short, so a wait shows that it is empty.
    lead = upload.wait >= shortest_wait ? 0 : lead - hidden;
  }
}

}  // namespace

void restore_hidden_waits(std::vector<HostCall>& calls, const CountedOverhead& counted) {
  for (const auto& [kernel, uploads] : uploads_by_kernel_before(calls, counted)) restore(uploads);
}

}  // namespace warpgauge
