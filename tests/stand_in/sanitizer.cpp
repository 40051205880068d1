// The Compute Sanitizer API. An instrumented kernel reports that one warp passed every marker, and that its first
// instruction read 32 sectors of its first argument.

#include "../../analyzer/runner/addresses/tables.hpp"
#include "driver.hpp"

namespace {

using namespace stand_in;
using namespace warpgauge::tables;

template <class T>
T& on_device(const T* address) {
  return *reinterpret_cast<T*>(device_bytes(reinterpret_cast<CUdeviceptr>(address), sizeof(T)));
}

void fill(const Probe& probe, std::uint64_t address) {
  if (probe.sums == nullptr) return;
  for (std::size_t i = 0; i < probe.instructions; ++i) on_device(probe.sums + i * channels + visit).requests = 1;
  on_device(probe.sums) = {1, 0, 4, 28};
  Site& site = on_device(probe.sites) = {4, reads};
  site.samples[samples_of_a_kind] = on_device(probe.pool_used) = 1;
  Sample& sample = on_device(probe.pool) = {~0U};
  for (Count lane = 0; lane < warp_size; ++lane) sample.addresses[lane] = address + lane * sector_bytes;
  on_device(probe.read) = ~0U;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int sanitizerSubscribe(void** /*subscriber*/, void* /*callback*/, void* /*data*/) { return 0; }
int sanitizerAddPatches(const void* /*image*/, CUcontext /*context*/) { return 0; }
int sanitizerPatchInstructions(int /*kind*/, CUmodule /*module*/, const char* /*hook*/) { return 0; }

int sanitizerPatchModule(CUmodule /*module*/) { return setting("STAND_IN_HOOKS") == "refused" ? 999 : 0; }

int sanitizerGetFunctionPcAndSize(CUmodule /*module*/, const char* /*name*/, std::uint64_t* pc, std::uint64_t* size) {
  *pc = 0;
  *size = 4096;
  return 0;
}

int sanitizerSetCallbackData(CUfunction kernel, const Probe* probe) {
  kernel->body = [probe, plain = kernel->body](const std::vector<std::uint64_t>& arguments, unsigned blocks) {
    if (setting("STAND_IN_HOOKS") == "crash") crash("a hook failed");
    fill(on_device(probe), arguments.at(0));
    return plain(arguments, blocks);
  };
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
