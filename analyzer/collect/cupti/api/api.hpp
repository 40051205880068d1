#pragma once

// The driver and CUPTI are opened at run time, so that everything else works where they are missing.

#include <cuda.h>
#include <cupti_result.h>

#include <chrono>
#include <cstddef>
#include <string>
#include <utility>

#include "base/debug_log.hpp"
#include "collect/device.hpp"

namespace warpgauge {

// Every name that the code uses is listed when we are loaded, and all are looked up when their library is opened. A
// later dlsym would wait for the dynamic loader's lock, whose holder may be launching a kernel and waiting for us.
const char* list_symbol(const char* name) noexcept;
template <class Name>
inline const char* const listed_symbol = list_symbol(Name::text());

// They take a listed name, and throw DeviceError if the library or the symbol is missing.
void* driver_symbol(const char* name);
void* cupti_symbol(const char* name);

// Loads the libraries behind CUPTI's counters, which takes a while.
void load_counter_libraries();
// Whether the program had loaded our CUPTI before we did.
bool cupti_is_shared();
std::string cupti_path();
std::string cupti_version();

// 12 or 13.
unsigned cupti_major();
// As 13000; 0 without a driver.
int driver_version();

// By callback id; empty where there is none. Calls are found by name, so that one table serves every release of CUPTI.
Strings driver_call_names();
// Without the suffix _ptsz or _ptds, which marks a call's variant for per-thread default streams.
std::string plain_call_name(const std::string& name);

std::string describe(CUresult result);
std::string describe(CUptiResult result);

// These throw DeviceError for a failure, with the remedy where one is known.
void check(CUresult result, const char* call);
void check(CUptiResult result, const char* call);

// Times one call, and writes it to the debug log if it was slow or failed. Expected failures, such as the end of a
// list, are logged too, since it cannot be known here which of them a bug report will need.
class CallLog {
 public:
  explicit CallLog(const char* call) : call_(call) {}

  template <class Result>
  Result of(Result result) const {
    if (!debug_log_is_open()) return result;
    const auto taken = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start_);
    if (taken.count() >= 2) debug_log(call_, " took ", taken.count(), " ms");
    const bool pending = std::is_same_v<Result, CUresult> && static_cast<int>(result) == CUDA_ERROR_NOT_READY;
    if (result != Result{} && !pending) debug_log(call_, " failed: ", describe(result));
    return result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  const char* call_;
  Clock::time_point start_ = debug_log_is_open() ? Clock::now() : Clock::time_point();
};

// Makes a context current for a scope.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context);
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext();
};

}  // namespace warpgauge

// `function` is expanded before it is quoted, so the symbol is the version that the header chose (cuMemAlloc_v2).
#define WARPGAUGE_QUOTE(text) #text
#define WARPGAUGE_LOOK_UP(find, function) WARPGAUGE_LOOK_UP_AS(find, function, WARPGAUGE_QUOTE(function))
#define WARPGAUGE_LOOK_UP_AS(find, function, symbol)                                                     \
  ([] {                                                                                                  \
    struct Name {                                                                                        \
      static const char* text() noexcept { return symbol; }                                              \
    };                                                                                                   \
    static auto* const entry_point = reinterpret_cast<decltype(&(function))>(find(listed_symbol<Name>)); \
    return entry_point;                                                                                  \
  }())

#define CU_TRY(function, ...) CallLog{#function}.of(WARPGAUGE_LOOK_UP(driver_symbol, function)(__VA_ARGS__))
#define CU_CALL(function, ...) check(CU_TRY(function, __VA_ARGS__), #function)
#define CUPTI_TRY(function, ...) CallLog{#function}.of(WARPGAUGE_LOOK_UP(cupti_symbol, function)(__VA_ARGS__))
#define CUPTI_CALL(function, ...) check(CUPTI_TRY(function, __VA_ARGS__), #function)

// Declares a zeroed CUPTI parameter block. A release rejects the sizes of later ones, so the size is not the header's,
// but that of 12.6, in which `last` is the last field.
#define CUPTI_SIZE(Type, last) (offsetof(Type, last) + sizeof(decltype(Type::last)))
#define CUPTI_PARAMS(Type, name, last) \
  Type name{};                         \
  (name).structSize = CUPTI_SIZE(Type, last)
#define SAMPLING_PARAMS(Type, name, last, context) \
  Type name{};                                     \
  (name).size = CUPTI_SIZE(Type, last);            \
  (name).ctx = context
