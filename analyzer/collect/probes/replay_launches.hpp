#pragma once

#include "collect/probes/replayer.hpp"

namespace warpgauge {

// Runs the probes that the request asks for on the launches, fills in their records, and puts memory back as it was.
// `just_closed` says that nothing has run since the last launch's checkpoint was closed. Failures end up in the
// records; only Unrecoverable is thrown. False if it had to stop for a library that is being loaded; see LoaderBusy.
bool replay_launches(const Hardware& hardware, ChunkStore& store, const Request& request, Reporter& reporter,
                     TimeBudget& budget, std::vector<SavedLaunch>& launches, bool just_closed);

}  // namespace warpgauge
