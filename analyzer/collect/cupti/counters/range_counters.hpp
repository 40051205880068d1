#pragma once

#include <cupti_range_profiler.h>

#include <functional>
#include <future>

#include "collect/config_cache.hpp"
#include "collect/cupti/api/device_info.hpp"
#include "collect/cupti/counters/metric_host.hpp"
#include "collect/cupti/device/cuda_device.hpp"
#include "collect/gpu_lock.hpp"

namespace warpgauge {

struct CounterConfig {
  std::string chip;
  std::shared_ptr<const Strings> names;  // sorted
  std::vector<std::uint8_t> image;
  std::uint32_t passes = 0;
};

// The order in which the counters are given to CUPTI, which fills its passes as they come.
enum class Order { sorted, fewest_passes };

CounterConfig make_counter_config(const std::string& chip, Strings counters, const ConfigCache* cache,
                                  Order order = Order::fewest_passes);

// CUPTI's Range Profiler, with automatic ranges and our own replay. Enabling it is slow, so it stays enabled, and the
// GPU's lock stays held, until `release`.
class RangeCounters final : public Counters {
 public:
  RangeCounters(CudaDevice& device, const std::string& uuid, std::shared_future<CounterConfig> config, CounterPlan plan,
                std::function<void(const std::string&)> announce);
  RangeCounters(const RangeCounters&) = delete;
  RangeCounters& operator=(const RangeCounters&) = delete;
  ~RangeCounters() override { release(); }

  void reserve() override;
  void claim() override;
  void begin(std::size_t ranges, const Strings& counters) override;
  [[nodiscard]] const CounterPlan& plan() const override { return plan_; }
  std::uint32_t passes_for(const Strings& counters) override { return config_for(counters).passes; }
  [[nodiscard]] PassHistory history() const override;
  void resume(const std::string& image, std::uint32_t pass, const Strings& counters) override;
  void start_pass() override;
  void open_range() override;
  void close_range() override;
  bool stop_pass() override;
  void decode() override;
  std::vector<Values> evaluate() override;
  std::string image() override { return {image_.begin(), image_.end()}; }
  std::uint32_t passes() override { return config().passes; }
  void abandon() noexcept override;

  // Makes room for this many launches a pass, which saves enabling the profiler again. Each takes about 2 ms to make.
  void expect_window(std::size_t launches) { least_capacity_ = launches; }
  // Keeps the configuration for the kernels of closed libraries there. It must last.
  void cache_unpatched_config_in(const ConfigCache& cache) { unpatched_cache_ = &cache; }
  void release() noexcept;
  [[nodiscard]] bool is_reserved() const { return gpu_lock_.held(); }
  [[nodiscard]] bool wanted_by_others() const { return gpu_lock_.held() && gpu_lock_.others_wait(); }
  // PC sampling finds nothing in a process once this is true.
  static bool ever_started();

 private:
  static constexpr int most_busy_retries = 60;

  [[nodiscard]] const CounterConfig& config() const {
    return round_config_ != nullptr ? *round_config_ : full_config_.get();
  }
  const CounterConfig& config_for(const Strings& counters);
  void enable(std::size_t ranges);
  void new_image(std::size_t ranges);
  void configure(CUpti_ProfilerReplayMode mode, std::uint32_t pass);

  CudaDevice& device_;
  std::shared_future<CounterConfig> full_config_;
  std::map<Strings, CounterConfig> partial_configs_;
  const CounterConfig* round_config_ = nullptr;  // while it serves a round
  const ConfigCache* unpatched_cache_ = nullptr;
  CounterPlan plan_;
  std::function<void(const std::string&)> announce_;
  GpuLock gpu_lock_;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::vector<std::uint8_t> image_;
  std::size_t ranges_ = 0, capacity_ = 0;
  std::size_t least_capacity_ = 1;
  std::uint32_t passes_run_ = 0;  // since the profiler was enabled
  int busy_retries_ = most_busy_retries;
  bool in_pass_ = false, in_range_ = false;
};

}  // namespace warpgauge
