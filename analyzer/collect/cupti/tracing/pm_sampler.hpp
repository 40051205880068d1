#pragma once

#include <cupti_pmsampling.h>

#include <mutex>

#include "collect/cupti/counters/metric_host.hpp"
#include "collect/gpu_lock.hpp"
#include "collect/measurer.hpp"

namespace warpgauge {

// Reads a device's counters at intervals while the program runs. Thread-safe. A failure is reported, and ends the
// sampling.
class PmSampler {
 public:
  // Acquires the counters, which is slow. With `interval_ns` 0, the interval starts short and grows during the run.
  PmSampler(const DeviceInfo& device, Strings counters, std::uint64_t interval_ns, Reporter& reporter);
  PmSampler(const PmSampler&) = delete;
  PmSampler& operator=(const PmSampler&) = delete;
  ~PmSampler() = default;

  // True for the call that starts it, which must then have a thread call `read_until_finished`.
  bool start();
  void read_until_finished();
  // Sends all the rest, and gives the counters back.
  void finish();

 private:
  template <class Step>
  void attempt(Step step);
  void enable();
  [[nodiscard]] bool only_gathers() const;
  [[nodiscard]] std::uint64_t samples_since(std::uint64_t time) const;
  void open();
  [[nodiscard]] std::uint64_t usual_room() const;
  void size_image(std::uint64_t samples);
  void clear_image();
  void set_running(bool on);
  void read();
  // Reads the samples, or lengthens the interval, if either is due. A host that falls behind gets a longer one too.
  void keep_up();
  void close();
  void release();

  std::mutex mutex_;
  Reporter& reporter_;
  GpuLock gpu_lock_;
  std::string chip_;
  Samples pattern_;  // without samples
  std::uint64_t interval_ns_;
  bool grows_, has_timer_;
  std::atomic<bool> started_{false}, finishing_{false};
  bool running_ = false;
  CUpti_PmSampling_Object* object_ = nullptr;
  std::vector<std::uint8_t> config_, image_;
  std::vector<std::unique_ptr<MetricHost>> evaluators_;
  std::uint64_t image_samples_ = 0;
  std::uint64_t running_since_ = 0, read_until_ = 0, last_end_ = 0;
};

}  // namespace warpgauge
