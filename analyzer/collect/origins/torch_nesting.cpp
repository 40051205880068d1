#include "collect/origins/torch_nesting.hpp"

#include <dlfcn.h>

#include <atomic>

namespace warpgauge {
namespace {

std::atomic<const TorchNesting*> found_nesting{nullptr};

}  // namespace

void find_torch_nesting() {
  if (found_nesting != nullptr) return;
  void* const library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return;
  TorchNesting nesting{};
  const auto find = [library]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    return function != nullptr;
  };
  if (find(nesting.enable_observers, "_ZN2at20enableRecordFunctionEb") &&
      find(nesting.has_global_observers, "_ZN2at18hasGlobalCallbacksEv") &&
      find(nesting.next_sequence_number, "_ZN2at15sequence_number4peekEv"))
    found_nesting = new TorchNesting(nesting);
}

const TorchNesting* torch_nesting() { return found_nesting; }

}  // namespace warpgauge
