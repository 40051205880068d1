#pragma once

#include <span>

#include "runner/gpu.hpp"

namespace warpgauge {

// The toolkit's Compute Sanitizer API, which calls our device functions from a kernel's instructions. Its library is
// opened at run time, and its few calls are declared here, so that building needs none of its files.
// Every function throws DeviceError.
class Sanitizer {
 public:
  // The values of Sanitizer_InstructionId.
  enum class At {
    block_start = 1,
    block_end = 2,
    global = 3,
    shared = 4,
    local = 5,
    shuffle = 8,
    async_copy = 14,
    matrix = 19
  };
  struct Hook {
    At instruction;
    const char* function;  // of hooks.cu
  };

  // Call it before CUDA starts.
  explicit Sanitizer(const std::string& library);

  // Has the module's code call the hooks, which get `data` in launches of `kernel`.
  void instrument(const Module& module, std::span<const Hook> hooks, CUfunction kernel, Address data);
  // The addresses that the hooks see for the kernel's instructions.
  [[nodiscard]] Span code_of(const Module& module, const std::string& kernel) const;

 private:
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const;

  void* library_;
  bool has_hooks_ = false;
};

}  // namespace warpgauge
