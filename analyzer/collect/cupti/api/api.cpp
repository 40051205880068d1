#include "collect/cupti/api/api.hpp"

#include <cupti.h>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <atomic>

#include "base/toolkit.hpp"

namespace warpgauge {
namespace {

constexpr const char* newest_needed_symbol = "cuptiRangeProfilerEnable";

void* open_cupti(const std::string& name, int flags) {
  void* library = dlopen(name.c_str(), RTLD_LAZY | flags);
  return library != nullptr && dlsym(library, newest_needed_symbol) != nullptr ? library : nullptr;
}

struct Cupti {
  void* library = nullptr;
  bool shared = false;
};

std::string name_of_release(int major) { return concat("libcupti.so.", major); }

Cupti find_release(int major) {
  const std::string name = name_of_release(major);
  // A framework that is imported later will get ours, so ours had better be its own.
  std::vector<Path> roots = wheel_roots();
  append(roots, toolkit_roots());
  for (const Path& root : roots) {
    for (const char* folder :
         {"lib64", "lib", "extras/CUPTI/lib64", "targets/x86_64-linux/lib", "targets/sbsa-linux/lib"}) {
      if (void* library = open_cupti(root / folder / name, 0)) return {library};
    }
  }
  return {open_cupti(name, 0)};
}

Cupti find_cupti() {
  if (const auto chosen = environment("WARPGAUGE_CUPTI")) {
    const bool shared = open_cupti(name_of_release(12), RTLD_NOLOAD) != nullptr ||
                        open_cupti(name_of_release(13), RTLD_NOLOAD) != nullptr;
    if (void* library = open_cupti(*chosen, 0)) return {library, shared};
    throw DeviceError(concat("WARPGAUGE_CUPTI='", *chosen, "' is not a CUPTI of CUDA 12.6 Update 2 or later"));
  }
  // A driver serves the CUPTI of its own major release and of earlier ones.
  const int newest = driver_version() > 0 ? driver_version() / 1000 : 13;
  // A program that ships a usable CUPTI must share it with us: two copies cannot both reach the driver.
  for (const int major : {13, 12}) {
    if (void* loaded = major <= newest ? open_cupti(name_of_release(major), RTLD_NOLOAD) : nullptr)
      return {loaded, true};
  }
  for (const int major : {CUDA_VERSION / 1000, 13, 12}) {
    if (const Cupti found = major <= newest ? find_release(major) : Cupti(); found.library != nullptr) return found;
  }
  throw DeviceError(
      concat(newest >= 13 ? "libcupti.so.13 or .12" : "libcupti.so.12, which this driver needs,", " was not found"),
      ProblemCode::no_cupti,
      "Install the CUDA toolkit (12.6 Update 2 or later), and set CUDA_HOME to it or WARPGAUGE_CUPTI to the library");
}

// Without a driver, every call of 13.2 overflows the stack, also the one for its version. This symbol came with it.
Cupti usable(Cupti found) {
  if (driver_version() > 0 || dlsym(found.library, "cuptiActivityGetStructSize") == nullptr) return found;
  throw DeviceError("CUPTI 13.2 and later cannot be used without an NVIDIA driver", ProblemCode::no_cupti,
                    "Install the driver, or set WARPGAUGE_CUPTI to an earlier release");
}

const Cupti& cupti() {
  static const Cupti found = usable(find_cupti());
  return found;
}

// These are never destroyed, since CUDA calls come until the process ends.
using Symbols = std::map<std::string_view, void*>;

Symbols& listed_symbols() {
  static auto& all = *new Symbols;
  return all;
}

const Symbols& look_up_all(void* library, bool of_cupti) {
  auto& found = *new Symbols;
  for (const auto& [name, ignored] : listed_symbols()) {
    if (name.starts_with("cupti") == of_cupti) found[name] = dlsym(library, std::string(name).c_str());
  }
  return found;
}

void* symbol_in(const Symbols& symbols, const char* name, const char* owner) {
  void* address = symbols.at(name);
  if (address == nullptr) throw DeviceError(concat(owner, " is too old: it lacks ", name));
  return address;
}

// The problem's code, and the remedy.
std::pair<ProblemCode, const char*> cause_of(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      if (environment("WSL_DISTRO_NAME") || access("/dev/dxg", F_OK) == 0) {
        return {
            ProblemCode::counters_forbidden,
            "GPU counters are restricted by Windows: in the NVIDIA Control Panel, turn on Desktop > Enable Developer "
            "Settings, allow all users under Developer > Manage GPU Performance Counters, and run 'wsl --shutdown'"};
      }
      return {ProblemCode::counters_forbidden,
              "GPU counters are restricted to administrators: run as root or with CAP_SYS_ADMIN or CAP_PERFMON "
              "(docker run --cap-add=SYS_ADMIN), or load the driver with NVreg_RestrictProfilingToAdminUsers=0"};
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return {ProblemCode::counters_forbidden,
              "GPU counters are off for this virtual GPU: ask the host's administrator to enable profiling for it"};
    case CUPTI_ERROR_HARDWARE_BUSY:
      return {ProblemCode::counters_busy,
              "Another program holds the GPU's counters, most often DCGM: pause it with 'dcgmi profile --pause'"};
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return {ProblemCode::cupti_in_use,
              "The program, or another tool, already uses CUPTI: turn its profiler off (torch.profiler keeps "
              "CUPTI until the process ends)"};
    default: return {ProblemCode::call_failed, ""};
  }
}

std::uint32_t cupti_version_number() {
  std::uint32_t version = 0;
  CUPTI_CALL(cuptiGetVersion, &version);
  return version;
}

}  // namespace

const char* list_symbol(const char* name) noexcept {
  listed_symbols().try_emplace(name);
  return name;
}

void* driver_symbol(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  if (library == nullptr) throw DeviceError("libcuda.so.1 was not found");
  static const Symbols& symbols = look_up_all(library, false);
  return symbol_in(symbols, name, "the NVIDIA driver");
}

void* cupti_symbol(const char* name) {
  static const Symbols& symbols = look_up_all(cupti().library, true);
  return symbol_in(symbols, name, "CUPTI");
}

bool cupti_is_shared() { return cupti().shared; }

std::string cupti_path() {
  link_map* map = nullptr;
  return dlinfo(cupti().library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

// CUPTI opens these by bare name, and would accept another release's copy from the search path.
void load_counter_libraries() {
  // No guarded static: a thread that waits for the loader's lock must not keep its holder waiting.
  static std::atomic<bool> loaded{false};
  if (loaded) return;
  const Path folder = Path(cupti_path()).parent_path();
  for (const char* name : {"libnvperf_host.so", "libnvperf_target.so"}) dlopen((folder / name).c_str(), RTLD_LAZY);
  loaded = true;
}

// Until release 13, the number counts changes of the interface.
unsigned cupti_major() {
  static const unsigned major = std::max(cupti_version_number() / 10000, 12U);
  return major;
}

std::string cupti_version() {
  const std::uint32_t version = cupti_version_number();
  if (cupti_major() == 12) return concat("12.x (API ", version, ")");
  return concat(version / 10000, '.', version / 100 % 100, '.', version % 100);
}

int driver_version() {
  int version = 0;
  log_failure([&version] { CU_CALL(cuDriverGetVersion, &version); });
  return version;
}

Strings driver_call_names() {
  constexpr CUpti_CallbackId room_for_newer_calls = 256;
  Strings names(CUPTI_DRIVER_TRACE_CBID_SIZE + room_for_newer_calls);
  for (CUpti_CallbackId id = 1; id < names.size(); ++id) {
    const char* name = nullptr;
    // Not logged: most of the ids beyond the header's are refused.
    WARPGAUGE_LOOK_UP(cupti_symbol, cuptiGetCallbackName)(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    if (name != nullptr) names[id] = name;
  }
  return names;
}

std::string plain_call_name(const std::string& name) {
  return replace_all(replace_all(name, "_ptsz", ""), "_ptds", "");
}

std::string describe(CUresult result) {
  const char* name = nullptr;
  WARPGAUGE_LOOK_UP(driver_symbol, cuGetErrorName)(result, &name);
  return name != nullptr ? name : concat("CUDA error ", static_cast<int>(result));
}

std::string describe(CUptiResult result) {
  const char* name = nullptr;
  WARPGAUGE_LOOK_UP(cupti_symbol, cuptiGetResultString)(result, &name);
  return concat(name != nullptr ? name : "CUPTI error", " (", static_cast<int>(result), ")");
}

void check(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) throw DeviceError(concat(call, ": ", describe(result)));
}

void check(CUptiResult result, const char* call) {
  if (result == CUPTI_SUCCESS) return;
  const auto [code, remedy] = cause_of(result);
  throw DeviceError(concat(call, ": ", describe(result)), code, remedy);
}

CurrentContext::CurrentContext(CUcontext context) { CU_CALL(cuCtxPushCurrent, context); }

CurrentContext::~CurrentContext() {
  CUcontext popped = nullptr;
  log_failure([&popped] { CU_CALL(cuCtxPopCurrent, &popped); });
}

}  // namespace warpgauge
