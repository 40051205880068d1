#pragma once

#include "analysis/kernel/report.hpp"

namespace warpgauge {

// One request of one warp, drawn onto sectors or banks.
struct LanePicture {
  struct Lane {
    unsigned lane, place;
  };
  std::string title, cost;  // "recorded", "32 sectors"
  bool shows_banks = false;
  std::vector<Lane> lanes;
  std::vector<unsigned> loads;  // for each sector, its bytes that are used; for each bank, the words that it must serve
};

// What the address probe saw, in words and pictures.
struct AccessesView {
  struct Access {
    std::size_t row;
    std::string place, sentence;
    std::vector<LanePicture> pictures;  // as recorded, and as advised if there is such advice
  };
  explicit AccessesView(const LaunchReport& launch);
  [[nodiscard]] bool empty() const { return arrays.empty() && accesses.empty(); }

  static inline const Strings array_columns{"array", "loaded", "distinct", "each read", "stored", "distinct"};
  std::vector<Strings> arrays;   // rows under `array_columns`
  std::vector<Access> accesses;  // the lines with the most excess, of global and then of shared memory
};

// When each SM had a block, if the blocks were timed.
struct BlocksView {
  explicit BlocksView(const LaunchReport& launch);
  // The share of the SMs that have a block, in each of `parts` equal parts of the time.
  [[nodiscard]] std::vector<std::optional<double>> busy_shares(std::size_t parts) const;

  std::span<const BlockRun> blocks;
  double sms = 0, span = 0;  // the latter in nanoseconds
  std::string remark;
};

}  // namespace warpgauge
