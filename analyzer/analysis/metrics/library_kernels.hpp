#pragma once

#include <algorithm>

#include "capture/provenance.hpp"
#include "definitions/catalog.hpp"

namespace warpgauge {

// True for a kernel of a known library, and for one whose name the user's definitions list under `library_kernels`.
inline bool counts_as_library_kernel(const Catalog& catalog, const Library& library, const KernelName& name) {
  return is_library_kernel(library, name) ||
         std::any_of(catalog.library_kernels.begin(), catalog.library_kernels.end(),
                     [&name](const auto& part) { return has_text(name.demangled, part); });
}

}  // namespace warpgauge
