#pragma once

#include "analysis/kernel/report.hpp"
#include "analysis/program/operator_shapes.hpp"

namespace warpgauge {

// The launches of one job that have one origin and the same kind of neighbours, or such copies within the device.
// metrics/remedies.yaml describes the figures. The times and bytes are sums over the launches.
struct LaunchKind {
  const Work* first = nullptr;
  const Job* job = nullptr;                // null for a copy
  const LaunchReport* launch = nullptr;    // that stands for the job, if any
  const Origin* origin = nullptr;          // never null. A copy has that of the kernel after it
  const OperatorShapes* shapes = nullptr;  // never null
  std::string_view kernel;                 // demangled
  bool is_gemm = false, in_attention = false, feeds_gemm = false;
  double count = 0, time = 0, fused_time = 0, passed_bytes = 0;
};

// Sorts a program's launches into kinds. The report must outlive this object.
class LaunchKinds {
 public:
  using FindLaunch = std::function<const LaunchReport*(const Job&)>;
  // What is the same for all launches of one kernel and origin.
  struct Traits {
    const Origin* origin;
    OperatorShapes shapes;
    std::string kernel;
    double elements = 0;  // of the largest input
    bool is_fusible = false, is_softmax = false, is_gemm = false, in_attention_operator = false;
  };

  LaunchKinds(const Report& report, const FindLaunch& launch_for);
  LaunchKinds(const LaunchKinds&) = delete;
  LaunchKinds& operator=(const LaunchKinds&) = delete;

  std::vector<LaunchKind> kinds;

 private:
  const Traits& traits_of(const Work& work, const Origin* origin);

  const Catalog& catalog_;
  const Origin no_origin_{};
  std::map<std::pair<const void*, const Origin*>, Traits> traits_;  // by kernel and origin
};

// Whether a metric with a `kernel` or an `operator` holds.
bool matches_kind(const Metric& kind, std::string_view kernel, const Origin& origin);

}  // namespace warpgauge
