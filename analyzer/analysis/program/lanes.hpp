#pragma once

#include "analysis/program/program_report.hpp"

namespace warpgauge {

// The selected part of the traces, laid out as the rows of a timeline. The ProgramReport must outlive this object.
struct Lanes {
  // What events of one name and kind have in common.
  struct Subject {
    EventKind kind = EventKind::kernel;
    std::string name;
    const Job* job = nullptr;  // set only for kernels
    SampledFigures figures;
  };
  struct Item {
    std::uint64_t start = 0;
    const Event* event = nullptr;
    std::uint32_t subject = 0;
    const char* unsampled = nullptr;  // why this launch has no part in its subject's figures, if that has any
  };
  struct Lane {
    const Trace* trace = nullptr;
    std::string title;
    std::vector<Item> items;  // in order; none overlaps another
  };
  struct Track {
    const SampledSeries* series = nullptr;
    const Metric* metric = nullptr;
    const std::vector<float>* values = nullptr;
    std::string name, title;         // these include the device if there are several
    std::size_t first = 0, end = 0;  // the range of sample indices to draw
  };
  // Where one device's samples were lost while it had work.
  struct Loss {
    const SampledSeries* series = nullptr;
    std::string title;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> spans;  // in order; at least one
  };

  explicit Lanes(const ProgramReport& laid_out);

  // Nanoseconds since the first event.
  [[nodiscard]] std::uint64_t since_start(std::uint64_t time) const { return std::max(time, start) - start; }

  // "rank 2, ", to start a row's title with; "" if there is only one process.
  [[nodiscard]] std::string process_title(const Trace& trace) const;

  // One value for each of `count` equal time buckets. `busy_shares` divides the span of the GPU's work and gives the
  // fraction of each bucket in which the lane is busy. `means` gives a track's mean in each bucket that has samples.
  using Shares = std::vector<std::optional<double>>;
  [[nodiscard]] Shares busy_shares(const Lane& lane, std::size_t count) const;
  static Shares means(const Track& track, std::uint64_t from, std::uint64_t to, std::size_t count);

  const ProgramReport& program;
  std::uint64_t start = UINT64_MAX, end = 0;
  std::uint64_t work_start = 0, work_end = 0;  // the span of the GPU's work
  std::vector<Subject> subjects;               // starts with the jobs, in the order of ProgramReport::jobs
  std::vector<Lane> lanes;
  std::vector<Track> tracks;
  std::vector<Loss> losses;
};

}  // namespace warpgauge
