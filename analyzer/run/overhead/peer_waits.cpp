#include "run/overhead/peer_waits.hpp"

#include <span>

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

// The host's own time before a call.
struct Pause {
  HostCall* call;
  Nanoseconds start, length;
  std::optional<Nanoseconds> usual{};  // in the warm-up
  Nanoseconds recurring = 0;           // the lesser of that and the one a step earlier
};

// The warm-up's last pauses between the same two calls stand for the selected ones, in order. Unlike the short steps of
// `estimate_slowdown`, none is left out for the overhead in it, which is small beside a wait.
std::vector<Pause> pauses_of(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection,
                             const CountedOverhead& counted) {
  struct Like {
    std::vector<Nanoseconds> warm_up;
    std::vector<std::size_t> selected;
  };
  std::map<std::pair<HostCall::Kind, HostCall::Kind>, Like> by_calls;
  std::vector<Pause> pauses;
  const HostCall* previous = nullptr;
  for (HostCall& call : calls) {
    const HostCall* before = call.event != nullptr ? std::exchange(previous, &call) : nullptr;
    if (before == nullptr) continue;
    const Nanoseconds length = call.start - before->end - counted.between(before->end, call.start) - call.uncounted;
    Like& like = by_calls[{before->kind(), call.kind()}];
    if (selection.admits(trace.scopes[call.event->scope])) {
      like.selected.push_back(pauses.size());
    } else if (like.selected.empty()) {
      like.warm_up.push_back(length);
    }
    pauses.push_back({&call, before->end, length});
  }
  for (const auto& [kinds, like] : by_calls) {
    const std::size_t usable = usable_of_warm_up(like.warm_up.size(), like.selected.size());
    for (std::size_t i = 0; usable > 0 && i < like.selected.size(); ++i) {
      const std::size_t twin = like.warm_up.size() - usable + i % usable;
      Pause& pause = pauses[like.selected[i]];
      pause.usual = like.warm_up[twin];
      if (twin >= usable) pause.recurring = std::min(like.warm_up[twin], like.warm_up[twin - usable]);
    }
  }
  return pauses;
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

void estimate_waits_for_peers(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection,
                              const CountedOverhead& counted, const HoldUps& own, const Peers& peers) {
  if (peers.seen.empty() && !peers.has_unseen) return;
  Nanoseconds last_met = 0;  // the end of the last long pause, where the processes may have been in step
  for (const auto& [call, start, length, usual, recurring] : pauses_of(calls, trace, selection, counted)) {
    if (std::max(length, recurring) < signed_time(overhead::shortest_hold_up)) continue;
    const Nanoseconds since = std::exchange(last_met, call->start);
    const Nanoseconds own_held = time_held(own, since, call->start);
    if (!usual) {
      // It is a wait if a peer's hold-ups fill most of it.
      if (const Nanoseconds held = longest_time_held(peers, start, call->start); 4 * held >= 3 * length)
        call->uncounted += std::min(held, length);
    } else if (length < recurring) {
      // This process came late, and the others had done what it usually waits for.
      call->uncounted -= std::min(recurring - length, own_held);
    } else {
      // A peer falls behind only while this process is not held up too. An unseen rank is taken to be held up for at
      // most twice as long as this one.
      const auto own_since = ending_between(own, since, start);
      const Nanoseconds behind =
          longest_time_held(peers, own_since.empty() ? since : own_since.back().end, call->start);
      call->uncounted += std::clamp<Nanoseconds>(length - *usual, 0, std::max(behind, peers.has_unseen ? own_held : 0));
    }
  }
}

}  // namespace warpgauge
