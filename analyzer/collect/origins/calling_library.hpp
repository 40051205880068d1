#pragma once

#include "capture/provenance.hpp"

namespace warpgauge {

Library library_at(const void* address);

// From inside a driver call's callback: the shared object that made the call, itself or through the CUDA runtime. That
// is taken as the kernel's library. Who loaded the module would be more direct, but loading may be lazy, eager or over
// before we attach, and the launch is always seen. It does not take the dynamic loader's lock.
Library calling_library();

}  // namespace warpgauge
