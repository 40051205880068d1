#pragma once

#include <cupti_activity.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include "base/host_memory.hpp"
#include "collect/cupti/device/l2_sweep.hpp"
#include "collect/cupti/device/staging.hpp"
#include "collect/cupti/tracking/process_state.hpp"

namespace warpgauge {

inline constexpr std::array traced_activities{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                              CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

// One context of a real GPU. That context must be current for every call, and for destruction.
class CudaDevice final : public Device {
 public:
  CudaDevice(CUcontext context, ProcessState& process);
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;
  ~CudaDevice() override;

  bool wait_idle(Seconds bound) override { return process_.contexts.wait_idle(bound); }
  [[nodiscard]] bool is_fully_tracked() const override { return !process_.attached_late; }
  unsigned runners() override { return process_.runners.contexts(); }
  // Makes the earlier allocations known that these words point into.
  void adopt_at(std::span<const Address> words);
  void discover(std::span<const Address> roots) override;
  void run_patching_step(const std::function<void()>& step) override;
  void set_replaying(bool on) noexcept override;
  std::vector<Region> regions() override;
  std::vector<Span> pageable_memory() override;
  std::vector<OpaqueArray> arrays() override { return process_.memory.arrays(context_); }
  std::uint64_t free_bytes() override;
  std::uint64_t free_host_bytes() override { return available_host_bytes(); }
  Address allocate(std::uint64_t size) override;
  void release(Span span) noexcept override;
  std::vector<Fingerprint> fingerprint(std::span<const Span> chunks) override;
  std::vector<Address> find_pointers(std::span<const Span> chunks, std::span<const Span> targets) override;
  void copy(std::span<const Copy> copies) override;
  void read(Address from, std::span<char> to) override;
  void write(Address to, std::span<const char> from) override;
  void read_all(std::span<const Transfer> transfers) override;
  void write_all(std::span<const Transfer> transfers) override;
  void export_array(const OpaqueArray& array, Address to) override;
  void import_array(const OpaqueArray& array, Address from) override;
  void evict_l2() override;
  void start_timer() override;
  void stop_timer() override;
  double read_timer() override;

  [[nodiscard]] CUcontext context() const { return context_; }
  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] bool owns(Address address) const;
  [[nodiscard]] bool can_use_pageable_memory() const;
  CUstream stream();
  void synchronize();
  void prepare_helpers();
  void pause();
  void fill(const CUDA_MEMSET_NODE_PARAMS& node);
  // A buffer of another process, which then counts as one of ours.
  Address open_shared(const CUipcMemHandle& handle, std::uint64_t size);
  void close_shared(Address address);
  // While a profiler watches, a kernel of ours would be measured too, so copies do the work.
  void set_observed(bool observed) { observed_ = observed; }
  // Gives the program back all the memory that is not in use.
  void shrink() noexcept;

 private:
  template <class... Arguments>
  void run(const char* name, Dim3 grid, Arguments... arguments);
  Address scratch(std::uint64_t size);
  Address upload(std::span<const std::byte> bytes, std::uint64_t spare);
  Span heap();
  Staging& staging();

  CUcontext context_;
  ProcessState& process_;
  int ordinal_ = 0;
  CUstream stream_ = nullptr;
  CUmodule helpers_ = nullptr;
  std::map<std::string_view, CUfunction> functions_;
  CUevent start_ = nullptr, stop_ = nullptr;
  Span scratch_, eviction_, heap_;
  std::unique_ptr<L2Sweep> sweep_;
  std::unique_ptr<Staging> staging_;
  std::map<Address, std::uint64_t> owned_;
  std::vector<Span> unreleased_;
  bool observed_ = false;
};

}  // namespace warpgauge
