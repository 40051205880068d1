#pragma once

#include "analysis/program/program_report.hpp"

namespace warpgauge {

// The chosen part of the traces, laid out for drawing. It refers to the report.
struct Lanes {
  // What events of one name and kind have in common.
  struct Subject {
    EventKind kind = EventKind::kernel;
    std::string name;
    const Job* job = nullptr;  // of a kernel
    SampledFigures figures;
  };
  struct Item {
    std::uint64_t start = 0;
    const Event* event = nullptr;
    std::uint32_t subject = 0;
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
    std::string name, title;         // with several devices, they say which
    std::size_t first = 0, end = 0;  // of its samples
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

  // Over `count` equal parts of a time: the share of the GPU's that a lane is busy; a track's mean, where it has
  // samples.
  using Shares = std::vector<std::optional<double>>;
  [[nodiscard]] Shares busy_shares(const Lane& lane, std::size_t count) const;
  static Shares means(const Track& track, std::uint64_t from, std::uint64_t to, std::size_t count);

  const ProgramReport& program;
  std::uint64_t start = UINT64_MAX, end = 0;
  std::uint64_t work_start = 0, work_end = 0;  // the GPU's
  std::vector<Subject> subjects;               // first the jobs, in their order
  std::vector<Lane> lanes;
  std::vector<Track> tracks;
  std::vector<Loss> losses;
};

}  // namespace warpgauge
