#pragma once

#include <vector>

#include "collect/snapshot/checkpoint.hpp"

namespace warpgauge {

// Moves the program's memory back to checkpoints, and in the end to the present. Once `rewind` has been called,
// `put_back` must be.
class Rewinder {
 public:
  // Saves the present. `just_closed` says that nothing has run since the last checkpoint was closed. Throws Skip.
  Rewinder(Device& device, ChunkStore& store, const std::vector<Checkpoint*>& checkpoints, bool just_closed);

  // Restores a checkpoint, for a replay that follows. Runs no kernel if the checkpoint is self-contained.
  void rewind(std::size_t which);
  // After that replay: whether it left what the program's launch left.
  bool reproduced(std::size_t which);
  // Fingerprints memory again; not inside a pass. False if a replay had written where it was not expected to.
  bool audit();
  // Throws Unrecoverable.
  void put_back();

 private:
  struct Target {
    Checkpoint* checkpoint;
    std::vector<std::size_t> position;   // of each of its chunks in the present
    std::vector<std::size_t> may_write;  // positions
  };
  void restore_present();

  Device& device_;
  Snapshot present_;
  std::vector<Target> targets_;
  std::vector<std::size_t> watched_;  // positions that some checkpoint can restore
  std::vector<Span> watched_chunks_;
  std::vector<Fingerprint> current_;
  std::vector<bool> unknown_;  // where a replay may have written since `current_` was read
};

}  // namespace warpgauge
