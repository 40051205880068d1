#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warpgauge {

struct CodePlace {
  std::string symbol, file;  // the symbol is mangled; either may be unknown
  std::uint32_t line = 0;
  bool operator==(const CodePlace&) const = default;
};
// For each address, the function that holds it and those that it was inlined into, the innermost first.
using CodePlaces = std::map<std::uint64_t, std::vector<CodePlace>>;

// Reads the debug information of a host program or library. It uses libdw, which is optional. On a machine
// without that, and for debug information in a separate file, it uses binutils' addr2line.
CodePlaces look_up_addresses(const std::string& file, const std::set<std::uint64_t>& addresses);

// The two ways. The first gives nothing where it does not serve; the second throws InputError if addr2line fails.
std::optional<CodePlaces> look_up_with_libdw(const std::string& file, const std::set<std::uint64_t>& addresses);
CodePlaces look_up_with_addr2line(const std::string& file, const std::set<std::uint64_t>& addresses);

}  // namespace warpgauge
