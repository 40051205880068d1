#include "collect/origins/calling_library.hpp"

#include <link.h>
#include <unwind.h>

#include <span>

namespace warpgauge {
namespace {

std::optional<std::string> path_at(std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    std::optional<std::string> found;
  } search{address, std::nullopt};
  const auto look_in = [](dl_phdr_info* object, std::size_t /*size*/, void* state) {
    auto& [wanted, found] = *static_cast<Search*>(state);
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || wanted - object->dlpi_addr - segment.p_vaddr >= segment.p_memsz) continue;
      found = object->dlpi_name;
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(look_in, &search);
  return search.found;
}

Library object_at(std::uintptr_t address) {
  const auto path = path_at(address);
  return path ? Library(path->substr(path->rfind('/') + 1)) : std::nullopt;
}

}  // namespace

bool is_part_of_cuda(const std::string& file) {
  const std::string stem = file.substr(0, file.find_first_of(".-"));
  return stem == "libcuda" || stem == "libcudart" || stem == "libcupti";
}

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

CallersInside callers_inside(const void* outer_code) {
  struct Walk {
    std::optional<std::string> outer;
    CallersInside callers;
  } walk{path_at(reinterpret_cast<std::uintptr_t>(outer_code)), {}};
  const auto step = [](_Unwind_Context* frame, void* state) {
    auto& [outer, callers] = *static_cast<Walk*>(state);
    if (_Unwind_GetIP(frame) == 0) return _URC_END_OF_STACK;
    const auto path = path_at(_Unwind_GetIP(frame) - 1);
    callers.has_met_outer = path && path == outer;
    if (callers.has_met_outer) return _URC_END_OF_STACK;
    callers.paths.push_back(path.value_or(""));
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(step, &walk);
  return walk.callers;
}

}  // namespace warpgauge
