#pragma once

#include "capture/provenance.hpp"

namespace warpgauge {

Library library_at(const void* address);

// From inside a driver call's callback: the shared object that made the call, itself or through the CUDA runtime. A
// library launches the kernels of the modules that it has loaded, and unlike the loading, which may be lazy, eager or
// over before we attach, the launch is always seen. It does not take the dynamic loader's lock.
Library calling_library();

}  // namespace warpgauge
