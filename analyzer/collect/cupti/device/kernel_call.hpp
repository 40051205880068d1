#pragma once

#include <vector>

#include "collect/cupti/device/cuda_device.hpp"

namespace warpgauge {

// The arguments of any of the launch calls, as the program gave them.
struct LaunchArguments {
  CUfunction handle = nullptr;
  CUlaunchConfig config{};
  void** parameters = nullptr;
  void** extra = nullptr;
  bool cooperative = false;
  std::optional<Problem> obstacle;  // why it can only be listed
};

// Where each parameter lies among the arguments' bytes.
std::vector<Span> parameters_of(CUfunction function);
std::vector<char> bytes_of(const LaunchArguments& launch, const std::vector<Span>& parameters);
// The number that `size` bytes, at most 8, hold at any alignment.
std::uint64_t word_at(std::span<const char> bytes, std::size_t offset, std::size_t size = sizeof(Address));

// A launch with everything copied. The context must be current.
struct KernelCall {
  explicit KernelCall(const LaunchArguments& launch);

  // Keeps the attributes that change how the kernel runs, and not those that signal or order other work.
  void add_attribute(const CUlaunchAttribute& attribute);
  // It points into `own_attributes`.
  CUlaunchConfig config(std::vector<CUlaunchAttribute>& own_attributes, CUstream stream) const;
  void launch(CUstream stream) const;
  // Rewrites the arguments that point into `from`, to point as far into the memory at `to`.
  void relocate(Span from, Address to);
  [[nodiscard]] std::vector<Address> words() const;

  CUfunction handle, function;
  Dim3 grid, block;
  unsigned dynamic_shared;
  std::vector<CUlaunchAttribute> attributes;
  std::vector<Span> parameters;  // within `arguments`
  std::vector<char> arguments;
  bool packed = false;  // given through `extra`
  std::string hazard;   // from an attribute
};

// A selected launch, with its facts, roots and hazards found.
class CudaKernel final : public Kernel {
 public:
  CudaKernel(KernelCall kernel_call, Launch begun, CudaDevice& device, ProcessState& process);

  void launch() const override;
  // What to do about a module that was loaded before we followed the program.
  enum class IfUnseen { refuse, learn_from_launch };
  void find_roots(IfUnseen choice = IfUnseen::refuse);
  void learn_from_launch() override;
  std::shared_ptr<const Code> describe(SavedCall& saved) const override;

  KernelCall call;

 private:
  void read_facts();
  [[nodiscard]] bool calls_printf() const;
  [[nodiscard]] bool is_pageable(Address pointer) const;
  [[nodiscard]] std::string hazard_of_pointer(Address pointer) const;

  CudaDevice& device_;
  ProcessState& process_;
  std::uint64_t uses_before_;
  bool prints_ = false;
};

// The driver prints a kernel's output to `stdout` from the thread that synchronises. From `mute` to `unmute`, what this
// thread prints there is dropped, so that a replay's output does not appear.
void mute_kernel_output();
void unmute_kernel_output();

}  // namespace warpgauge
