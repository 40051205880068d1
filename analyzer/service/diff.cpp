#include "service/diff.hpp"

namespace warpgauge {

Diff::Diff(Catalog catalog, const Capture& before, const Capture& after, const KernelPairs& pairs,
           const Listener& listener)
    : catalog_(std::move(catalog)),
      old_contents_(contents_for(catalog_, {}, before, listener)),
      new_contents_(contents_for(catalog_, {}, after, listener)),
      before_(catalog_, before, old_contents_),
      after_(catalog_, after, new_contents_),
      comparison(before_, after_, pairs) {}

ExitCode Diff::exit_code() const {
  const auto timed = [](const KernelChange& change) { return change.before_ns && change.after_ns; };
  const auto& changes = comparison.changes;
  return !changes.empty() && std::all_of(changes.begin(), changes.end(), timed) ? ExitCode::done : ExitCode::unmeasured;
}

}  // namespace warpgauge
