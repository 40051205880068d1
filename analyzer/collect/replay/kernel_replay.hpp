#pragma once

#include "collect/probes/replay_launches.hpp"

namespace warpgauge {

// Saves memory around the program's own launches and replays them. A pass has a high fixed cost, so launches whose
// inputs are all saved are deferred: they gather in a "window", and are replayed together in each pass.
class KernelReplay final : public Measurer {
 public:
  KernelReplay(const Hardware& hardware, ChunkStore& store, const Request& request, Reporter& reporter,
               TimeBudget& budget)
      : hardware_(hardware), store_(store), request_(request), reporter_(reporter), budget_(budget) {}

  // How many launches to expect in a pass. Room for more takes longer to set up, and pushes more data out of L2.
  static std::size_t likely_window(const Request& request);

  void before(std::shared_ptr<Kernel> kernel) override;
  void after(const std::string& launch_error) override;
  void flush() override;
  void abandon(const Problem& reason) override;
  [[nodiscard]] bool has_pending() const override { return !window_.empty(); }

 private:
  void replay(std::vector<SavedLaunch> launches, bool just_closed);
  template <class Step>
  void attempt(Step step);

  Hardware hardware_;
  ChunkStore& store_;
  const Request& request_;
  Reporter& reporter_;
  TimeBudget& budget_;
  SavedLaunch current_;
  std::chrono::steady_clock::time_point launched_;
  std::vector<SavedLaunch> window_;
  bool replayed_any_ = false;
};

}  // namespace warpgauge
