#include "analysis/program/lanes.hpp"

#include "analysis/metrics/short_names.hpp"

namespace warpgauge {
namespace {

class Layout {
 public:
  explicit Layout(Lanes& lanes) : lanes_(lanes), program_(lanes.program) {}

  void lay_out() {
    add_jobs();
    for (const DeviceWork& device : program_.devices) {
      for (const Work& work : device.work) {
        if (!work.is_kernel())
          add(*device.trace, {work.start, work.event, subject(work.event->kind, copy_title(work))});
      }
    }
    lanes_.work_start = std::min(lanes_.start, lanes_.end);
    lanes_.work_end = lanes_.end;
    for (const Trace& trace : program_.capture.traces) add_host(trace);
    for (auto& [place, items] : by_place_) add_lanes(place, std::move(items));
    for (const DeviceWork& device : program_.devices) add_tracks(device);
  }

 private:
  // The sort key of a lane: GPU streams come first, then each host thread's NVTX ranges above its API calls.
  struct Place {
    const Trace* trace;
    bool on_host;
    std::uint32_t device, track;
    bool of_calls;
    auto operator<=>(const Place&) const = default;
  };

  std::uint32_t subject(EventKind kind, const std::string& name) {
    const auto [entry, fresh] = subjects_.try_emplace({kind, name}, lanes_.subjects.size());
    if (fresh) lanes_.subjects.push_back({kind, name});
    return entry->second;
  }

  void add(const Trace& trace, const Lanes::Item& item) {
    const Event& event = *item.event;
    by_place_[{&trace, !event.is_on_gpu(), event.device, event.track, event.kind == EventKind::call}].push_back(item);
    lanes_.start = std::min(lanes_.start, item.start);
    lanes_.end = std::max(lanes_.end, event.end);
  }

  void add_jobs() {
    std::set<std::string> mangled;
    for (const Job& job : program_.jobs) mangled.insert(job.first().name());
    const auto names = short_names(program_.catalog, mangled);
    const JobSampler sampler(program_.catalog, program_.series);
    for (const Job& job : program_.jobs) {
      const auto index = static_cast<std::uint32_t>(lanes_.subjects.size());
      lanes_.subjects.push_back({EventKind::kernel, names.at(job.first().name()), &job, sampler.figures_of(job)});
      const bool has_figures = !lanes_.subjects.back().figures.values.empty();
      for (const Work* work : job.launches)
        add(*work->trace, {work->start, work->event, index, has_figures ? sampler.flaw_of(*work) : nullptr});
    }
  }

  void add_host(const Trace& trace) {
    std::vector<bool> admitted;
    for (const Scope& scope : trace.scopes) admitted.push_back(program_.capture.traced.admits(scope));
    for (const Event& event : trace.events) {
      if (!event.is_on_gpu() && admitted[event.scope] && !trace.disturbed)
        add(trace, {event.start, &event, subject(event.kind, trace.names[event.subject])});
    }
  }

  // An item that overlaps an earlier one goes into an additional lane, so nested ranges appear below each other.
  void add_lanes(const Place& place, std::vector<Lanes::Item> items) {
    constexpr std::size_t deepest = 64;
    std::stable_sort(items.begin(), items.end(), [](const auto& a, const auto& b) {
      return std::pair(a.start, b.event->end) < std::pair(b.start, a.event->end);
    });
    const std::string title =
        concat(lanes_.process_title(*place.trace),
               place.on_host ? concat("thread ", place.track, place.of_calls ? " calls" : " ranges")
                             : concat("GPU ", place.device, " stream ", place.track));
    auto& lanes = lanes_.lanes;
    const std::size_t first = lanes.size();
    for (const Lanes::Item& item : items) {
      std::size_t depth = 0;
      while (first + depth < lanes.size() && depth < deepest &&
             lanes[first + depth].items.back().event->end > item.start)
        ++depth;
      if (first + depth == lanes.size())
        lanes.push_back({place.trace, depth == 0 ? title : concat(title, ' ', depth + 1)});
      lanes[first + depth].items.push_back(item);
    }
  }

  void add_tracks(const DeviceWork& device) {
    const SampledSeries* series = series_of(program_.series, device.work.front());
    if (series == nullptr) return;
    const bool first_device = lanes_.tracks.empty();
    const std::string where = concat(lanes_.process_title(*device.trace), "GPU ", device.device);
    const std::string which = program_.series.size() == 1 ? "" : concat(", ", where);
    const auto [first, end] = series->during(lanes_.start, lanes_.end);
    for (const auto& [id, values] : series->values) {
      const Metric& metric = program_.catalog.metrics[id];
      const std::string name = metric.name.substr(sampled_prefix.size());
      lanes_.tracks.push_back({series, &metric, &values, first_device ? name : concat(name, " (", where, ')'),
                               metric.title + which, first, end});
    }
    const auto kernel = std::find_if(device.work.begin(), device.work.end(), std::mem_fn(&Work::is_kernel));
    if (kernel == device.work.end()) return;
    auto lost = series->lost(kernel->start, device.work.back().event->end);
    if (!lost.empty()) lanes_.losses.push_back({series, "lost samples" + which, std::move(lost)});
  }

  Lanes& lanes_;
  const ProgramReport& program_;
  std::map<std::pair<EventKind, std::string>, std::uint32_t> subjects_;
  std::map<Place, std::vector<Lanes::Item>> by_place_;
};

// Accumulates time-weighted values in equal time buckets.
class Buckets {
 public:
  Buckets(std::uint64_t from, std::uint64_t to, std::size_t count)
      : width(std::max(1.0, static_cast<double>(to - from)) / static_cast<double>(count)),
        sums(count),
        times(count),
        from_(from) {}

  void add(std::uint64_t start, std::uint64_t end, double value) {
    const auto first = static_cast<double>(std::max(start, from_) - from_);
    const auto last = static_cast<double>(std::max(end, from_) - from_);
    for (auto i = static_cast<std::size_t>(first / width); i < sums.size(); ++i) {
      const double edge = static_cast<double>(i) * width;
      if (edge >= last) break;
      const double time = std::min(last, edge + width) - std::max(first, edge);
      sums[i] += value * time;
      times[i] += time;
    }
  }

  double width;
  std::vector<double> sums, times;

 private:
  std::uint64_t from_;
};

}  // namespace

std::string Lanes::process_title(const Trace& trace) const {
  if (program.capture.traces.size() == 1) return "";
  return trace.rank.empty() ? concat("process ", trace.process, ", ") : concat("rank ", trace.rank, ", ");
}

Lanes::Shares Lanes::busy_shares(const Lane& lane, std::size_t count) const {
  Buckets buckets(work_start, work_end, count);
  for (const Item& item : lane.items) buckets.add(item.start, item.event->end, 1);
  Shares shares;
  for (const double time : buckets.times) shares.emplace_back(time / buckets.width);
  return shares;
}

Lanes::Shares Lanes::means(const Track& track, std::uint64_t from, std::uint64_t to, std::size_t count) {
  Buckets buckets(from, to, count);
  const Samples& samples = *track.series->samples;
  const auto [first, last] = track.series->during(from, to);
  for (std::size_t i = first; i < last; ++i) buckets.add(samples.starts[i], samples.ends[i], (*track.values)[i]);
  Shares shares(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (buckets.times[i] > 0) shares[i] = buckets.sums[i] / buckets.times[i];
  }
  return shares;
}

Lanes::Lanes(const ProgramReport& laid_out) : program(laid_out) {
  Layout(*this).lay_out();
  start = std::min(start, end);
}

}  // namespace warpgauge
