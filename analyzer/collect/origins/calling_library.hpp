#pragma once

#include "capture/provenance.hpp"

namespace warpgauge {

Library library_at(const void* address);

// From inside a driver call's callback: the shared object that made the call, itself or through the CUDA runtime. That
// is taken as the kernel's library. Who loaded the module would be more direct, but loading may be lazy, eager or over
// before we attach, and the launch is always seen. It does not take the dynamic loader's lock.
Library calling_library();

// The driver, the runtime or CUPTI.
bool is_part_of_cuda(const std::string& file);

struct CallersInside {
  Strings paths;  // of the shared objects, innermost first; empty for the executable and for generated code
  bool has_met_outer = false;
};
// This thread's callers, up to the first one that is in the same shared object as `outer_code`.
CallersInside callers_inside(const void* outer_code);

}  // namespace warpgauge
