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

// Looks the addresses up in the debug information of a host executable or library. Uses libdw if it is installed, and
// binutils' addr2line otherwise, or if the debug information is in a separate file.
CodePlaces look_up_addresses(const std::string& file, const std::set<std::uint64_t>& addresses);

// The two implementations. The first returns nullopt if libdw is missing or finds no debug information. The second
// throws InputError if addr2line fails.
std::optional<CodePlaces> look_up_with_libdw(const std::string& file, const std::set<std::uint64_t>& addresses);
CodePlaces look_up_with_addr2line(const std::string& file, const std::set<std::uint64_t>& addresses);

}  // namespace warpgauge
