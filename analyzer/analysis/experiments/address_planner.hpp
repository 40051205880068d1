#pragma once

#include <functional>

#include "analysis/metrics/plan.hpp"

namespace warpgauge {

// Which launches the address probe runs. All but the first include every launch that has no counters.
enum class AddressChoice { none, without_counters, cheap_ones, all };

// A plan for each launch of the capture. `library` is the Compute Sanitizer API's.
std::vector<AddressPlan> address_plans(const Catalog& catalog, const Contents& contents, const Capture& capture,
                                       AddressChoice choice, const std::string& library,
                                       const std::function<std::string_view(const std::string& module)>& cubin_of);

}  // namespace warpgauge
