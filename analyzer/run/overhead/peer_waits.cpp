#include "run/overhead/peer_waits.hpp"

#include <span>
#include <unordered_map>

#include "base/overhead.hpp"

namespace warpgauge {
namespace {

std::span<const HoldUp> ending_between(const HoldUps& all, Nanoseconds start, Nanoseconds end) {
  const auto after = [&all](Nanoseconds time) {
    return std::partition_point(all.begin(), all.end(), [time](const HoldUp& held) { return held.end <= time; });
  };
  return {after(start), after(std::max(start, end))};
}

// Nobody who waits for a process goes on before its hold-up has ended, so one that outlasts `end` does not count.
Nanoseconds time_held(const HoldUps& all, Nanoseconds start, Nanoseconds end) {
  Nanoseconds sum = 0;
  for (const HoldUp& held : ending_between(all, start, end)) sum += held.end - std::max(held.start, start);
  return sum;
}

Nanoseconds longest_time_held(const Peers& peers, Nanoseconds start, Nanoseconds end) {
  Nanoseconds longest = 0;
  for (const HoldUps& peer : peers.seen) longest = std::max(longest, time_held(peer, start, end));
  return longest;
}

}  // namespace

HoldUps hold_ups_of(const Trace& trace) {
  auto marks = trace.overhead_marks;
  std::sort(marks.begin(), marks.end());
  HoldUps found;
  Nanoseconds before = 0;
  for (const auto& [time, total] : marks) {
    const Nanoseconds lost = signed_time(total) - std::exchange(before, signed_time(total));
    if (lost >= signed_time(overhead::shortest_hold_up)) found.push_back({signed_time(time) - lost, signed_time(time)});
  }
  return found;
}

void estimate_waits_for_peers(std::vector<HostCall>& calls, const CountedOverhead& counted, const HoldUps& own,
                              const Peers& peers) {
  std::unordered_map<const HostCall*, Nanoseconds> long_pauses;  // the host's own time before a call
  Nanoseconds last_end = 0;
  Nanoseconds last_met = 0;  // the end of the last long pause, where the processes may have been in step
  for (HostCall& call : calls) {
    if (call.event == nullptr) continue;
    const Nanoseconds start = std::exchange(last_end, call.end);
    const Nanoseconds pause = call.start - start - counted.between(start, call.start) - call.uncounted;
    if (start == 0 || pause < signed_time(overhead::shortest_hold_up)) continue;
    long_pauses[&call] = pause;
    const Nanoseconds since = std::exchange(last_met, call.start);
    if (call.in_warm_up == nullptr) {
      // It is a wait if a peer's hold-ups fill most of it.
      if (const Nanoseconds held = longest_time_held(peers, start, call.start); 4 * held >= 3 * pause)
        call.uncounted += std::min(held, pause);
      continue;
    }
    // A peer falls behind only while this process is not held up too. An unseen rank is taken to be held up for at most
    // twice as long as this one.
    const auto own_since = ending_between(own, since, start);
    const Nanoseconds behind =
        std::max(longest_time_held(peers, own_since.empty() ? since : own_since.back().end, call.start),
                 peers.has_unseen ? time_held(own, since, call.start) : 0);
    const auto usual = long_pauses.find(call.in_warm_up);
    call.uncounted += std::clamp<Nanoseconds>(pause - (usual != long_pauses.end() ? usual->second : 0), 0, behind);
  }
}

}  // namespace warpgauge
