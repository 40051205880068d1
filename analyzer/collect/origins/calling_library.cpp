#include "collect/origins/calling_library.hpp"

#include <link.h>
#include <unwind.h>

#include <span>

namespace warpgauge {
namespace {

Library object_at(std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    Library found;
  } search{address, std::nullopt};
  const auto look_in = [](dl_phdr_info* object, std::size_t /*size*/, void* state) {
    auto& [wanted, found] = *static_cast<Search*>(state);
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || wanted - object->dlpi_addr - segment.p_vaddr >= segment.p_memsz) continue;
      const std::string_view path = object->dlpi_name;
      found = path.substr(path.rfind('/') + 1);
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(look_in, &search);
  return search.found;
}

bool is_part_of_cuda(const std::string& file) {
  const std::string stem = file.substr(0, file.find_first_of(".-"));
  return stem == "libcuda" || stem == "libcudart" || stem == "libcupti";
}

}  // namespace

Library library_at(const void* address) { return object_at(reinterpret_cast<std::uintptr_t>(address)); }

Library calling_library() {
  struct Walk {
    bool has_met_cuda = false;
    Library caller;
  } walk;
  const auto step = [](_Unwind_Context* frame, void* state) {
    auto& [has_met_cuda, caller] = *static_cast<Walk*>(state);
    const Library object = object_at(_Unwind_GetIP(frame) - 1);
    const bool is_cuda = object && is_part_of_cuda(*object);
    if (has_met_cuda && !is_cuda) {
      caller = object;
      return _URC_END_OF_STACK;
    }
    has_met_cuda = is_cuda;
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(step, &walk);
  return walk.caller;
}

}  // namespace warpgauge
