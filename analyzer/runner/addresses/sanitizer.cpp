#include "runner/addresses/sanitizer.hpp"

#include <dlfcn.h>

// The fat binary of hooks.cu, embedded by the build.
extern "C" const char warpgauge_address_hooks[];

namespace warpgauge {

template <class... Arguments>
void Sanitizer::call(const char* name, Arguments... arguments) const {
  auto* const function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
  if (function == nullptr) throw DeviceError(concat("the Compute Sanitizer API has no ", name));
  if (const int result = function(arguments...); result != 0)
    throw DeviceError(concat(name, " failed with error ", result));
}

Sanitizer::Sanitizer(const std::string& library) : library_(dlopen(library.c_str(), RTLD_NOW)) {
  if (library_ == nullptr) throw DeviceError(dlerror());  // NOLINT(concurrency-mt-unsafe)
  void (*const ignore)(void*, int, std::uint32_t, const void*) = [](void*, int, std::uint32_t, const void*) {};
  void* subscriber = nullptr;
  call("sanitizerSubscribe", &subscriber, ignore, static_cast<void*>(nullptr));
}

void Sanitizer::instrument(const Module& module, std::span<const Hook> hooks, CUfunction kernel, Address data) {
  if (!has_hooks_) call("sanitizerAddPatches", static_cast<const void*>(warpgauge_address_hooks), CUcontext{});
  has_hooks_ = true;
  for (const auto& [instruction, function] : hooks)
    call("sanitizerPatchInstructions", static_cast<int>(instruction), module.handle(), function);
  call("sanitizerPatchModule", module.handle());
  call("sanitizerSetCallbackData", kernel, reinterpret_cast<const void*>(data));
}

Span Sanitizer::code_of(const Module& module, const std::string& kernel) const {
  Span code;
  call("sanitizerGetFunctionPcAndSize", module.handle(), kernel.c_str(), &code.base, &code.size);
  return code;
}

}  // namespace warpgauge
