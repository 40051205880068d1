#pragma once

// A stand-in for the driver and CUPTI in one library, so that the real collector runs where there is no GPU. It checks
// the collector's logic, and nothing that it gives is a measurement: every counter reads the value that the kernel
// loaded in that counter's pass, so a missed restore shows. It also plays the traps of docs/cupti.md.
//
//   STAND_IN_FAIL=NAME:N    the collector's Nth call of NAME fails
//   STAND_IN_CALLS=FILE     the name of each of the collector's calls is appended
//   STAND_IN_COUNTERS=N     starting a pass gives this CUPTI error
//   STAND_IN_KERNEL_MS=N    each launch of `increment` takes this long
//   STAND_IN_DECODE_US=N    decoding a PM sample takes this long, and its image in proportion
//   STAND_IN_CUPTI=12       CUPTI behaves as that release
//   STAND_IN_FULL=1         cuMemCreate finds no room
//   STAND_IN_EXCLUSIVE=1    the GPU is in exclusive mode
//   STAND_IN_PAGEABLE=1     kernels may use ordinary host memory
//   STAND_IN_AMPERE=1       the GPU has compute capability 8.0
//   STAND_IN_HOOKS=HOW      the Compute Sanitizer API's hooks are `refused`, or they `crash` their process
//   STAND_IN_WSL=1          CUPTI reads the clock that it does on WSL
//   STAND_IN_UNFINISHED=N   the Nth kernel never ends, as far as its activity record tells
//   STAND_IN_HIDDEN_GLOBALS=1   a search for earlier memory finds no global
//   STAND_IN_SLOT=N         a small allocation lies in the middle of a reserved range, N slots into a block

#include <cupti.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st {
  unsigned long long id;
  bool alive = true;
};
struct CUfunc_st {
  std::string name;
  CUmodule module;
  std::vector<std::size_t> parameter_sizes;
  // Returns the value that it loaded.
  std::function<std::uint64_t(const std::vector<std::uint64_t>& arguments, unsigned blocks)> body;
};
// NOLINTEND(readability-identifier-naming)

namespace stand_in {

// Guards all state. It is never held during a callback.
std::recursive_mutex& state_mutex();

// State is never destroyed, since calls come until the process ends.
template <class State>
State& the() {
  static auto& state = *new State;
  return state;
}

std::string setting(const char* name);
std::uint64_t timestamp();
// Whether this call is one of the collector's that must fail.
bool must_fail(const char* name, const void* caller);
// Ends the process as the real library would, or for a broken contract.
[[noreturn]] void crash(const std::string& why);

// callbacks.cpp
CUcontext current_context();
CUresult call_with_callbacks(const char* name, const void* parameters, const char* kernel,
                             const std::function<CUresult()>& body);
void announce_resource(CUpti_CallbackId id, CUcontext context, const void* descriptor = nullptr);
// modules.cpp
void announce_use_of(const CUfunc_st& kernel);

// What CUPTI's parts learn from the driver, under the mutex.
void count_kernel(const CUfunc_st& kernel, std::uint64_t loaded);
void profile_instructions(const CUfunc_st& kernel, std::uint64_t loaded);
// The number of the driver call that this thread is in.
std::uint32_t& current_call();
void trace_kernel(const CUfunc_st& kernel, unsigned blocks, unsigned threads, CUstream stream);
void trace_copy(std::size_t bytes, CUpti_ActivityMemcpyKind kind);
void profilers_lose_context(CUcontext context);
void profilers_forget(const CUfunc_st& kernel);
bool in_counter_pass();
unsigned counter_passes_run();
bool instructions_were_counted();

template <class Body>
auto locked(Body body) {
  const std::lock_guard lock(state_mutex());
  return body();
}

}  // namespace stand_in

// The start of each function that the collector may call.
#define DRIVER_ENTRY                                                                         \
  if (stand_in::must_fail(__func__, __builtin_return_address(0))) return CUDA_ERROR_UNKNOWN; \
  const std::lock_guard lock(stand_in::state_mutex())
#define CUPTI_ENTRY                                                                           \
  if (stand_in::must_fail(__func__, __builtin_return_address(0))) return CUPTI_ERROR_UNKNOWN; \
  const std::lock_guard lock(stand_in::state_mutex())

// The same for a driver function that has callbacks; `...` is its body, which takes the mutex itself.
#define WITH_CALLBACKS(parameters, kernel, ...)                                              \
  if (stand_in::must_fail(__func__, __builtin_return_address(0))) return CUDA_ERROR_UNKNOWN; \
  return stand_in::call_with_callbacks(__func__, &(parameters), kernel, [&]() -> CUresult __VA_ARGS__)
