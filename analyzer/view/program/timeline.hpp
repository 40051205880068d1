#pragma once

// What the formats show of a timeline.

#include "analysis/program/lanes.hpp"

namespace warpgauge {

inline constexpr const char* shared_counters_caveat =
    "Counters are the whole device's, so they include the work that ran beside it.";

Strings headlines_of(const Lanes& lanes);
// What the timeline leaves out.
Strings notes_of(const Lanes& lanes);
// Labels and texts that describe a kernel's launches; and the same for their sampled figures.
using Details = std::vector<std::pair<std::string, std::string>>;
Details details_of(const Lanes::Subject& subject, const Origin* origin);
Details sampled_details_of(const Lanes& lanes, const Lanes::Subject& subject);
// What the host did: "was in cuStreamSynchronize, before train.py:12"
std::string host_activity_in(const TimePlace& gap);
// Charts run from 0 to 100%, so only the counters that are shares get one.
inline bool is_charted(const Lanes::Track& track) { return track.metric->unit == "share"; }
MetricIds charted_metrics(const Lanes& lanes);
inline const std::string& kind_name(EventKind kind) { return event_kind_names[static_cast<std::size_t>(kind)]; }

}  // namespace warpgauge
