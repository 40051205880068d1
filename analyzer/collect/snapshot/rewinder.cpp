#include "collect/snapshot/rewinder.hpp"

#include <algorithm>

namespace warpgauge {

Rewinder::Rewinder(Device& device, ChunkStore& store, const std::vector<Checkpoint*>& checkpoints, bool just_closed)
    : device_(device) {
  if (just_closed) {
    present_.chunks = checkpoints.back()->before.chunks;
    present_.prints = checkpoints.back()->after;
    present_.saved.resize(present_.chunks.size());
  } else {
    present_ = Snapshot(device, device.regions());
  }

  std::vector<bool> watched(present_.chunks.size());
  for (Checkpoint* checkpoint : checkpoints) {
    Target& target = targets_.emplace_back(Target{checkpoint, {}, {}});
    const Snapshot& before = checkpoint->before;
    std::size_t at = 0;
    for (std::size_t i = 0; i < before.chunks.size(); ++i) {
      while (at < present_.chunks.size() && present_.chunks[at] < before.chunks[i]) ++at;
      if (at == present_.chunks.size() || present_.chunks[at] != before.chunks[i]) {
        throw Skip({ProblemCode::lost, "Its memory was freed before its deferred replay.", "Use --defer no."});
      }
      target.position.push_back(at);
      if (before.holds(i)) watched[at] = true;
    }
    for (const std::size_t i : checkpoint->written) target.may_write.push_back(target.position[i]);
  }
  for (std::size_t at = 0; at < watched.size(); ++at) {
    if (!watched[at]) continue;
    watched_.push_back(at);
    watched_chunks_.push_back(present_.chunks[at]);
  }

  store.save(present_, watched_, true);
  if (!std::all_of(watched_.begin(), watched_.end(), [this](std::size_t at) { return present_.holds(at); })) {
    throw Skip(cannot_replay("Neither the GPU nor the host has room to keep what the kernel wrote."));
  }
  current_ = present_.prints;
  unknown_.resize(current_.size());
}

void Rewinder::rewind(std::size_t which) {
  const Target& target = targets_[which];
  const Snapshot& before = target.checkpoint->before;
  std::vector<std::size_t> stale;
  for (std::size_t i = 0; i < before.chunks.size(); ++i) {
    const std::size_t at = target.position[i];
    if ((!unknown_[at] && current_[at] == before.prints[i]) || !before.holds(i)) continue;
    stale.push_back(i);
    current_[at] = before.prints[i];
    unknown_[at] = true;  // until the restore has succeeded
  }
  before.restore(device_, stale);
  for (const std::size_t i : stale) unknown_[target.position[i]] = false;
  for (const std::size_t at : target.may_write) unknown_[at] = true;
  target.checkpoint->arrays.rewind();
}

bool Rewinder::audit() {
  const std::vector<Fingerprint> prints = device_.fingerprint(watched_chunks_);
  bool as_expected = true;
  for (std::size_t i = 0; i < watched_.size(); ++i) {
    const std::size_t at = watched_[i];
    as_expected = as_expected && (unknown_[at] || current_[at] == prints[i]);
    current_[at] = prints[i];
    unknown_[at] = false;
  }
  return as_expected;
}

bool Rewinder::reproduced(std::size_t which) {
  Target& target = targets_[which];
  Checkpoint& checkpoint = *target.checkpoint;
  bool same = true;
  // A kernel whose write set varies, such as one with an atomic queue, may write anywhere next time.
  if (!audit()) target.may_write = watched_;
  for (std::size_t i = 0; i < checkpoint.after.size(); ++i) {
    same = same && current_[target.position[i]] == checkpoint.after[i];
  }
  return same;
}

void Rewinder::restore_present() {
  audit();
  std::vector<std::size_t> stale;
  std::copy_if(watched_.begin(), watched_.end(), std::back_inserter(stale),
               [this](std::size_t at) { return current_[at] != present_.prints[at]; });
  present_.restore(device_, stale);
  for (const Target& target : targets_) {
    if (!target.checkpoint->arrays.put_back()) throw Unrecoverable("a CUDA array could not be restored");
  }
  if (device_.fingerprint(present_.chunks) != present_.prints) {
    throw Unrecoverable("a replay wrote memory that was not saved");
  }
}

void Rewinder::put_back() {
  try {
    restore_present();
  } catch (const DeviceError& error) {
    throw Unrecoverable(error.what());
  }
}

}  // namespace warpgauge
