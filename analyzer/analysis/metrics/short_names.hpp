#pragma once

#include <map>
#include <set>

#include "definitions/catalog.hpp"

namespace warpgauge {

// Maps mangled names to unique short names for a table, such as add<bf16>. Only the names of library kernels are
// abbreviated.
std::map<std::string, std::string> short_names(const Catalog& catalog, const std::set<std::string>& mangled);

}  // namespace warpgauge
