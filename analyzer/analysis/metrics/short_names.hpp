#pragma once

#include <map>
#include <set>

#include "definitions/catalog.hpp"

namespace warpgauge {

// By mangled name: names for a table, such as add<bf16>, no two of them the same. Only a library's are cut down.
std::map<std::string, std::string> short_names(const Catalog& catalog, const std::set<std::string>& mangled);

}  // namespace warpgauge
