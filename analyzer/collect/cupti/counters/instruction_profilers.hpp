#pragma once

#include <memory>

#include "collect/cupti/device/cuda_device.hpp"

namespace warpgauge {

// Samples by stall reason for each instruction. `alone` says that the process will take only samples.
std::unique_ptr<InstructionProfiler> make_pc_sampler(CudaDevice& device, Modules& modules, const DeviceInfo& info,
                                                     bool alone);

// CUPTI's SASS metrics for each instruction. After the first `close` in a process, it returns records only for
// kernels that have been through a counter pass since. So in kernel replay, a counter pass must run
// between one `close` and the next `begin`.
std::unique_ptr<InstructionProfiler> make_sass_counter(CudaDevice& device, Modules& modules, const DeviceInfo& info,
                                                       const Request& request);

// In this process.
bool has_counted_instructions();

// Sums records into a table.
class TableBuilder {
 public:
  explicit TableBuilder(Strings columns) { table_.columns = std::move(columns); }

  void add(const char* function, std::uint64_t cubin_crc, std::uint64_t offset, std::size_t column,
           std::uint64_t value) {
    const auto known = std::find(table_.functions.begin(), table_.functions.end(), function);
    const auto index = static_cast<std::uint32_t>(known - table_.functions.begin());
    if (known == table_.functions.end()) table_.functions.emplace_back(function);
    auto& values = rows_[{index, static_cast<std::uint32_t>(offset)}];
    values.resize(table_.columns.size());
    values[column] += value;
    cubin_crc_ = cubin_crc;
  }

  InstructionTable finish(Modules& modules) {
    for (auto& [place, values] : rows_) table_.rows.push_back({place.first, place.second, std::move(values)});
    if (!rows_.empty()) table_.module = modules.publish(table_.functions, cubin_crc_);
    return std::move(table_);
  }

 private:
  InstructionTable table_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::uint64_t>> rows_;
  std::uint64_t cubin_crc_ = 0;
};

// CUPTI takes the samples of a kernel that first ran while sampling was disabled for those of a foreign one. So it is
// enabled from a context's start; until it is configured, it samples nothing and holds no hardware.
void enable_sampling(CUcontext context);
// With null, in every context.
void disable_sampling(CUcontext only_in) noexcept;

// CUPTI keeps buffers in a context that counted instructions. Left to itself, it uses them in the next context and at
// exit, which crashes the program. Call the first as a context ends, and the second before contexts may end unseen.
void end_sass_counting_in(CUcontext context) noexcept;
void end_sass_counting() noexcept;

}  // namespace warpgauge
