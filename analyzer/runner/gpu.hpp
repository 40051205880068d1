#pragma once

#include <functional>

#include "collect/cupti/device/kernel_call.hpp"

namespace warpgauge {

// This process cannot do what was asked, and a new one may. The text is empty if a new one surely can.
struct NeedsNewProcess : std::runtime_error {
  using std::runtime_error::runtime_error;
};
// A kernel cannot be loaded or launched. The GPU can still be used.
struct KernelRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The runner's one context, which is current from here on.
struct Gpu {
  // Opens the first GPU that `fits`. If there is none, it throws MeasureError with the complaint about those that there
  // are.
  Gpu(const std::function<bool(const DeviceInfo&)>& fits,
      const std::function<std::string(const std::vector<DeviceInfo>&)>& complaint);

  CUdevice device = 0;
  CUcontext context = nullptr;
  ProcessState process;
  // Sorted. None is ever freed: the driver would keep its addresses, and refuse a later wish that overlaps them in
  // part.
  std::vector<Span> reservations;
};

// A loaded cubin, or PTX.
class Module {
 public:
  // Throws KernelRefused.
  Module(Gpu& gpu, std::string cubin);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  // Sets the kernel and its context up as the program had. Throws KernelRefused if its parameters differ.
  [[nodiscard]] KernelCall call(const SavedCall& saved, const KernelShape& shape, std::vector<char> arguments) const;
  [[nodiscard]] CUmodule handle() const { return module_; }
  [[nodiscard]] std::vector<ByteRange> globals() const;
  // 0 if the module has no global of that name and size.
  [[nodiscard]] Address address_of(const std::string& global, std::uint64_t size) const;

 private:
  Gpu& gpu_;
  std::string cubin_;  // the driver may read it again when it first launches a kernel
  CUmodule module_ = nullptr;
  std::uint32_t number_;
};

}  // namespace warpgauge
