#pragma once

#include <cupti_profiler_host.h>

#include <map>
#include <span>

#include "collect/cupti/api/api.hpp"
#include "collect/cupti/counters/chip_counters.hpp"

namespace warpgauge {

// CUPTI's host API for one chip. Not thread-safe.
class MetricHost final : public ChipCounters {
 public:
  enum class Use { ranges, sampling };

  explicit MetricHost(std::string chip, Use use = Use::ranges);
  MetricHost(const MetricHost&) = delete;
  MetricHost& operator=(const MetricHost&) = delete;
  ~MetricHost() override;

  static Strings chips();

  [[nodiscard]] bool has(const std::string& counter) const override;
  [[nodiscard]] Strings base_names() const override;
  [[nodiscard]] std::optional<Description> describe(const std::string& base_name) const override;
  [[nodiscard]] std::uint32_t passes_for(const Strings& counters) const override;

  // Check the names with `has` first: one that CUPTI rejects spoils the object for all others. Call it once.
  std::vector<std::uint8_t> build_config(const Strings& counters);
  // For the Range Profiler, in as few passes as we can get.
  static std::vector<std::uint8_t> shortest_config(const std::string& chip, const Strings& counters);
  static std::uint32_t passes_of(std::vector<std::uint8_t> config);
  std::vector<double> evaluate(std::span<const std::uint8_t> image, std::size_t range, const Strings& counters);

 private:
  const std::map<std::string, CUpti_MetricType>& types() const;
  const Strings& suffixes(const std::string& base_name, CUpti_MetricType type) const;

  std::string chip_;
  CUpti_Profiler_Host_Object* object_ = nullptr;
  mutable std::map<std::string, CUpti_MetricType> types_;
  mutable std::map<std::string, Strings> suffixes_;
};

// Reads the device, and which of the counters its chip lacks.
DeviceInfo describe_device(int ordinal, const Strings& counters, MetricHost::Use use);

std::vector<const char*> c_strings(const Strings& strings);

}  // namespace warpgauge
