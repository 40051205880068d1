#include "analysis/program/time_use.hpp"

#include <unordered_map>

#include "analysis/metrics/evaluator.hpp"
#include "capture/kernel_name.hpp"

namespace warpgauge {
namespace {

// Finds the API calls and NVTX ranges that were in progress at a given time. The times passed to `at` must not
// decrease.
class HostSweep {
 public:
  explicit HostSweep(const Trace& trace) {
    for (const Event& event : trace.events) {
      if (!event.is_on_gpu()) ahead_.push_back(&event);
    }
    std::stable_sort(ahead_.begin(), ahead_.end(), [](auto* a, auto* b) { return a->start > b->start; });
  }

  const std::vector<const Event*>& at(std::uint64_t time) {
    constexpr std::size_t most_open = 256;
    std::erase_if(open_, [time](const Event* event) { return event->end <= time; });
    for (; !ahead_.empty() && ahead_.back()->start <= time; ahead_.pop_back()) {
      if (ahead_.back()->end > time && open_.size() < most_open) open_.push_back(ahead_.back());
    }
    return open_;
  }

 private:
  std::vector<const Event*> ahead_, open_;
};

bool is_set_up(const std::string& call) { return has_text(call, "Load") || has_text(call, "Instantiate"); }

// The calls that allocate, map or free memory outside the stream-ordered pools.
class AllocationCalls {
 public:
  explicit AllocationCalls(const Trace& trace) {
    std::vector<bool> allocates;
    for (const std::string& name : trace.names) {
      allocates.push_back(contains(
          Strings{"cuMemAlloc", "cuMemAllocPitch", "cuMemAllocManaged", "cuMemAllocHost", "cuMemHostAlloc", "cuMemFree",
                  "cuMemFreeHost", "cuMemCreate", "cuMemRelease", "cuMemMap", "cuMemUnmap", "cuMemSetAccess"},
          name));
    }
    for (const Event& event : trace.events) {
      if (event.kind == EventKind::call && allocates[event.subject]) by_end_.emplace(event.end, &event);
    }
  }

  // The longest of those that end in the gap, if together they fill half of it.
  [[nodiscard]] const Event* filling(const Stretch& gap) const {
    const auto in_gap = [&gap](const Event* call) { return call->end - std::max(call->start, gap.start); };
    std::uint64_t filled = 0;
    const Event* longest = nullptr;
    for (auto at = by_end_.upper_bound(gap.start); at != by_end_.end() && at->first <= gap.end; ++at) {
      filled += in_gap(at->second);
      if (longest == nullptr || in_gap(at->second) > in_gap(longest)) longest = at->second;
    }
    return 2 * filled >= gap.end - gap.start ? longest : nullptr;
  }

 private:
  std::multimap<std::uint64_t, const Event*> by_end_;
};

class Blamer {
 public:
  Blamer(const Catalog& catalog, const DeviceWork& device, TimeUses& uses)
      : trace_(*device.trace),
        uses_(uses),
        host_(trace_),
        allocations_(trace_),
        long_gap_(constant(catalog, "long_gap")),
        large_copy_(constant(catalog, "large_copy")) {
    for (const Work& work : device.work) {
      if (is_large_copy(work) && work.event->pageable && work.call != nullptr) pageable_calls_[work.call] = &work;
    }
  }

  void add(const Stretch& now) {
    const Work& work = *now.work;
    if (now.is_gap()) return add_gap(now);
    last_call_ = work.call;
    uses_["busy"].add(now.duration());
    if (now.kernels > 0 && now.copies > 0) uses_["hidden_copy"].add(now.duration());
    if (now.kernels > 0) return uses_["kernel"].add(now.duration());
    // Do not blame a pinned copy that precedes the first kernel, since there was no kernel to overlap it with.
    if (!is_large_copy(work) || !work.event->copies_host_memory() || (work.starts_up && !work.event->pageable)) return;
    TimeUse& use = uses_[work.event->pageable ? "pageable_copy" : "pinned_copy"];
    use.add(now.duration(), copy_title(work), &work);
    use.add_place({now.start, now.end, &work});
  }

 private:
  [[nodiscard]] bool is_large_copy(const Work& work) const {
    return work.event->kind == EventKind::copy && static_cast<double>(work.event->bytes) >= large_copy_;
  }
  [[nodiscard]] const std::string& name_of(const Event& event) const { return trace_.names[event.subject]; }

  static std::string before(const Work& next) {
    const std::string line = next.origin() != nullptr ? line_of(*next.origin()) : "";
    return line.empty() ? "" : " before " + line;
  }

  void add_gap(const Stretch& gap) {
    const Work& next = *gap.work;
    const double time = gap.duration();
    const bool was_queued = next.call == nullptr || next.call->end <= gap.start;
    const bool in_graph = next.call != nullptr && name_of(*next.call) == "cuGraphLaunch" && next.call == last_call_;
    TimePlace place{gap.start, gap.end, &next, nullptr, was_queued || in_graph};
    const auto blame = [&](const char* name, const std::string& culprit = "", const Work* work = nullptr) {
      uses_[name].add(time, culprit, work);
      uses_[name].add_place(place);
    };
    if (in_graph || (was_queued && time > long_gap_)) return blame("other_gap");
    if (was_queued) return blame("launch_gap");

    const Event* wait = nullptr;
    for (const Event* call : host_.at(gap.start)) {
      if (call->kind == EventKind::call && may_wait_for_gpu(name_of(*call)) &&
          (call->end <= gap.end || call == next.call))
        wait = call;
    }
    const Event* filler = place.host = filler_of(gap);
    const bool filled_by_call = filler != nullptr && filler->kind == EventKind::call;
    if (const auto copy = pageable_calls_.find(filler); copy != pageable_calls_.end()) {
      blame("staging_gap", copy_title(*copy->second), copy->second);
    } else if (next.starts_up || (filled_by_call && is_set_up(name_of(*filler)))) {
      blame(time > long_gap_ ? "set_up" : "other_gap");
    } else if (const Event* allocation = allocations_.filling(gap)) {
      place.host = allocation;
      blame("allocation_gap", name_of(*allocation) + before(next), &next);
    } else if (time > long_gap_) {
      const std::string what = filler == nullptr ? "its own code"
                               : filled_by_call  ? name_of(*filler)
                                                 : concat("the range '", name_of(*filler), "'");
      blame("host_gap", what + before(next), &next);
    } else if (wait != nullptr) {
      place.host = wait;
      blame("sync_gap", name_of(*wait) + before(next), &next);
    } else {
      blame("launch_gap");
    }
  }

  // What the host was doing during the gap: the shortest API call, or else NVTX range, that covers at least half of it.
  const Event* filler_of(const Stretch& gap) {
    const Event* best = nullptr;
    const auto rank = [](const Event* event) { return std::pair(event->kind, event->end - event->start); };
    for (const Event* event : host_.at(gap.start + (gap.end - gap.start) / 2)) {
      const std::uint64_t covered = std::min(event->end, gap.end) - std::max(event->start, gap.start);
      // Ignore a thread that is blocked in a Synchronize call throughout, since that thread does not delay the next
      // work.
      const bool bystander = event->kind == EventKind::call && has_text(name_of(*event), "Synchronize");
      if (2 * covered >= gap.end - gap.start && !bystander && (best == nullptr || rank(event) < rank(best)))
        best = event;
    }
    return best;
  }

  const Trace& trace_;
  TimeUses& uses_;
  HostSweep host_;
  AllocationCalls allocations_;
  double long_gap_, large_copy_;
  std::unordered_map<const Event*, const Work*> pageable_calls_;
  const Event* last_call_ = nullptr;
};

void add_kernels(const Catalog& catalog, const DeviceWork& device, const JobSampler& sampler, TimeUses& uses) {
  const double tiny = constant(catalog, "tiny_kernel");
  for (const Work& work : device.work) {
    if (!work.is_kernel()) continue;
    uses["launch"].add(work.duration());
    if (work.duration() < tiny) {
      uses["tiny_kernel"].add(work.duration());
      uses["tiny_kernel"].add_place({work.start, work.event->end, &work});
    } else if (const double idle = sampler.idle_phase_of(work); idle > 0) {
      uses["idle_phase"].add(idle, KernelName(work.name()).function, &work);
      uses["idle_phase"].add_place({work.start, work.event->end, &work});
    }
  }
}

}  // namespace

void TimeUse::add(double time, const std::string& culprit, const Work* work) {
  ns += time;
  ++count;
  if (!culprit.empty()) culprits.try_emplace(culprit, Culprit{0, work}).first->second.ns += time;
}

void keep_longest(std::vector<TimePlace>& places, std::size_t most) {
  std::stable_sort(places.begin(), places.end(), [](const auto& a, const auto& b) { return a.length() > b.length(); });
  if (places.size() > most) places.resize(most);
}

void TimeUse::add_place(const TimePlace& place) {
  // Once the list has been cut, its first places are in order, and a shorter one than the last of those cannot count.
  if (count > 2 * most_time_places && place.length() <= places[most_time_places - 1].length()) return;
  places.push_back(place);
  if (places.size() == 2 * most_time_places) keep_longest(places, most_time_places);
}

const std::pair<const std::string, TimeUse::Culprit>& TimeUse::main_culprit() const {
  return *std::max_element(culprits.begin(), culprits.end(),
                           [](const auto& a, const auto& b) { return a.second.ns < b.second.ns; });
}

TimeUses find_time_uses(const Catalog& catalog, const std::vector<DeviceWork>& devices,
                        std::span<const SampledSeries> series) {
  TimeUses uses;
  for (const char* name : {"busy", "kernel", "hidden_copy", "launch", "tiny_kernel"}) uses[name];
  if (!series.empty()) uses["idle_phase"];
  const JobSampler sampler(catalog, series);
  for (const DeviceWork& device : devices) {
    if (!device.trace->disturbed) {
      for (const char* name : {"set_up", "pageable_copy", "pinned_copy"}) uses[name];
      for (const char* name : {"host_gap", "sync_gap", "launch_gap", "staging_gap", "allocation_gap", "other_gap"})
        uses[name].is_gap = true;
    }
    Blamer blamer(catalog, device, uses);
    for_each_stretch(device, [&blamer](const Stretch& now) { blamer.add(now); });
    add_kernels(catalog, device, sampler, uses);
  }
  return uses;
}

std::string copy_title(const Work& work) { return work.name() + (work.event->pageable ? " (pageable)" : ""); }

std::string line_of(const Origin& origin) {
  return origin.file.empty() ? "" : concat(origin.file.substr(origin.file.rfind('/') + 1), ':', origin.line);
}

}  // namespace warpgauge
