#include "capture/trace.hpp"

#include <stdexcept>

namespace warpgauge {

void Trace::extend(Trace part) {
  append(names, part.names);
  append(kernels, part.kernels);
  append(scopes, part.scopes);
  append(origins, part.origins);
  append(events, part.events);
  append(overhead_marks, part.overhead_marks);
  append(hold_ups, part.hold_ups);
  for (Samples& more : part.samples) {
    const auto known =
        std::find_if(samples.begin(), samples.end(), [&](const Samples& s) { return s.device == more.device; });
    if (known == samples.end()) {
      samples.push_back(std::move(more));
      continue;
    }
    append(known->starts, more.starts);
    append(known->ends, more.ends);
    append(known->values, more.values);
  }
}

void Trace::check() const {
  for (const Event& event : events) {
    const std::size_t subjects = event.kind == EventKind::kernel ? kernels.size() : names.size();
    if (event.kind > EventKind::range || event.direction > CopyDirection::between_devices ||
        event.subject >= subjects || event.origin > origins.size() ||
        (!event.is_on_gpu() && event.scope >= scopes.size()) || event.end < event.start)
      throw std::invalid_argument("malformed event");
  }
  for (const Samples& series : samples) {
    const std::size_t count = series.starts.size();
    bool ordered = series.ends.size() == count;
    for (std::size_t i = 0; ordered && i < count; ++i)
      ordered = series.starts[i] < series.ends[i] && (i == 0 || series.ends[i - 1] <= series.starts[i]);
    if (!ordered || series.values.size() != count * series.counters.size())
      throw std::invalid_argument("malformed samples");
  }
}

}  // namespace warpgauge
