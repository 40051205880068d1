#pragma once

#include "collect/probes/replay_launches.hpp"
#include "collect/replay/runner.hpp"
#include "collect/replay/unreplayed_pass.hpp"

namespace warpgauge {

// Saves memory around the program's own launches and replays them. A pass has a high fixed cost, so launches whose
// inputs are all saved are deferred: they gather in a "window", and are replayed together in each pass.
//
// A launch is replayed in place only if nobody else could see that; otherwise in the runner. The runner is also chosen
// where it serves better, and then replay in place is the fallback.
class KernelReplay final : public Measurer {
 public:
  KernelReplay(const Hardware& hardware, ChunkStore& store, const Request& request, Reporter& reporter,
               TimeBudget& budget, Runner& runner)
      : hardware_(hardware), store_(store), request_(request), reporter_(reporter), budget_(budget), runner_(runner) {}

  // How many launches to expect in a pass. Room for more takes longer to set up, and pushes more data out of L2.
  static std::size_t likely_window(const Request& request);

  void before(std::shared_ptr<Kernel> kernel) override;
  void after(const std::string& launch_error) override;
  void flush() override;
  void abandon(const Problem& reason) override;
  [[nodiscard]] bool has_pending() const override { return !window_.empty(); }

 private:
  struct Pending : SavedLaunch {
    std::optional<RunnerJob> job;  // unless the runner cannot take it
    bool is_unreplayed = false;
  };

  void save();
  void make_job();
  bool is_crowded();
  void replay(std::vector<Pending> launches, bool just_closed);
  void measure(std::vector<Pending> launches, bool just_closed);
  void replay_in_runner(std::vector<Pending>& launches, bool sends_all, bool is_idle);
  void replay_in_place(std::vector<Pending>& launches, const Kernel* just_closed);
  template <class Step>
  void attempt(Step step);

  Hardware hardware_;
  ChunkStore& store_;
  const Request& request_;
  Reporter& reporter_;
  TimeBudget& budget_;
  Runner& runner_;
  UnreplayedPass unreplayed_{hardware_, request_, reporter_};
  Pending current_;
  std::chrono::steady_clock::time_point launched_;
  std::vector<Pending> window_;
  bool replayed_any_ = false;
};

}  // namespace warpgauge
