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
  Nanoseconds last_like_end;           // of the last pause between the same two calls
  std::optional<Nanoseconds> usual{};  // as the program's other steps show it
  Nanoseconds recurring = 0;           // the part that it has in nearly every step
};

// The pauses between the same two calls.
struct LikePauses {
  std::vector<Nanoseconds> warm_up, from_selection_on;
  std::vector<std::size_t> selected;
  Nanoseconds last_end = 0;
};

// The warm-up's last pauses stand for the selected ones, in order.
void compare_with_warm_up(const LikePauses& like, std::vector<Pause>& pauses) {
  const std::size_t usable = usable_of_warm_up(like.warm_up.size(), like.selected.size());
  for (std::size_t i = 0; i < like.selected.size(); ++i) {
    const std::size_t twin = like.warm_up.size() - usable + i % usable;
    Pause& pause = pauses[like.selected[i]];
    pause.usual = like.warm_up[twin];
    if (twin >= usable) pause.recurring = std::min(like.warm_up[twin], like.warm_up[twin - usable]);
  }
}

// A launch is measured only the first time, so most steps are undisturbed.
void compare_with_each_other(LikePauses& like, std::vector<Pause>& pauses) {
  std::vector<Nanoseconds>& lengths = like.from_selection_on;
  if (lengths.size() < 3) return;
  std::sort(lengths.begin(), lengths.end());
  for (const std::size_t i : like.selected) {
    pauses[i].usual = lengths[(lengths.size() - 1) / 2];
    pauses[i].recurring = lengths[lengths.size() / 4];
  }
}

// Unlike the short steps of `estimate_slowdown`, no pause is left out for the overhead in it, which is small beside a
// wait.
std::vector<Pause> pauses_of(std::vector<HostCall>& calls, const Trace& trace, const Selection& selection,
                             const CountedOverhead& counted) {
  std::map<std::pair<HostCall::Kind, HostCall::Kind>, LikePauses> by_calls;
  std::vector<Pause> pauses;
  const HostCall* previous = nullptr;
  for (HostCall& call : calls) {
    const HostCall* before = call.event != nullptr ? std::exchange(previous, &call) : nullptr;
    if (before == nullptr) continue;
    const Nanoseconds length = call.start - before->end - counted.between(before->end, call.start) - call.uncounted;
    LikePauses& like = by_calls[{before->kind(), call.kind()}];
    if (selection.admits(trace.scopes[call.event->scope])) like.selected.push_back(pauses.size());
    (like.selected.empty() ? like.warm_up : like.from_selection_on).push_back(length);
    pauses.push_back({&call, before->end, length, std::exchange(like.last_end, call.start)});
  }
  for (auto& [kinds, like] : by_calls)
    like.warm_up.empty() ? compare_with_each_other(like, pauses) : compare_with_warm_up(like, pauses);
  return pauses;
}

}  // namespace

void estimate_waits_for_peers(std::vector<HostCall>& calls, Trace& trace, const Selection& selection,
                              const CountedOverhead& counted, const Peers& peers) {
  if (peers.seen.empty() && !peers.has_unseen) return;
  const HoldUps& own = counted.hold_ups;
  Nanoseconds last_met = 0;  // the end of the last long pause, where the processes may have been in step
  for (const auto& [call, start, length, last_like_end, usual, recurring] :
       pauses_of(calls, trace, selection, counted)) {
    if (std::max(length, recurring) < signed_time(overhead::shortest_hold_up)) continue;
    const Nanoseconds since = std::exchange(last_met, call->start);
    if (length < recurring) {
      // This process came late, and the others had done what it usually waits for.
      call->uncounted -= std::min(recurring - length, time_held(own, since, call->start));
      continue;
    }
    const Nanoseconds excess = std::max<Nanoseconds>(0, length - usual.value_or(0));
    Nanoseconds for_seen = 0;
    if (usual) {
      // A peer falls behind only while this process is not held up too.
      const auto own_since = ending_between(own, since, start);
      for_seen = longest_time_held(peers, own_since.empty() ? since : own_since.back().end, call->start);
    } else if (const Nanoseconds held = longest_time_held(peers, start, call->start); 4 * held >= 3 * length) {
      for_seen = held;  // it is a wait if a peer's hold-ups fill most of it
    }
    for_seen = std::min(for_seen, excess);
    call->uncounted += for_seen;
    if (!peers.has_unseen || !selection.admits(trace.scopes[call->event->scope])) continue;
    // An unseen rank is taken to be held up in the same step as this one, and for at most twice as long. An earlier
    // pause in the step may have been no meeting of the ranks, such as a wait for a data loader.
    const Nanoseconds step_start = usual ? std::min(since, last_like_end) : since;
    const Nanoseconds for_unseen = std::min(excess - for_seen, time_held(own, step_start, call->start));
    call->uncounted += for_unseen;
    trace.assumed_waits_ns += static_cast<std::uint64_t>(for_unseen);
  }
}

}  // namespace warpgauge
