#include "run/launcher/symbols.hpp"

#include "base/process.hpp"

namespace warpgauge {

CodePlaces look_up_with_addr2line(const std::string& file, const std::set<std::uint64_t>& addresses) {
  Strings command{"addr2line", "--addresses", "--functions", "--inlines", "-e", file};
  for (const std::uint64_t address : addresses) command.push_back("0x" + hex_text(address));
  const Strings lines = lines_of(run_tool(command));
  CodePlaces places;
  std::vector<CodePlace>* frame = nullptr;
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    if (lines[i].starts_with("0x")) {
      frame = &places[std::stoull(lines[i], nullptr, 16)];
    } else if (frame != nullptr) {
      const std::string& where = lines[++i];
      const std::size_t colon = where.rfind(':');
      const auto line =
          static_cast<std::uint32_t>(parse_number(split(where.substr(colon + 1), ' ').front()).value_or(0));
      frame->push_back({lines[i - 1] == "??" ? "" : lines[i - 1], line > 0 ? where.substr(0, colon) : "", line});
    }
  }
  return places;
}

CodePlaces look_up_addresses(const std::string& file, const std::set<std::uint64_t>& addresses) {
  const auto places = look_up_with_libdw(file, addresses);
  return places ? *places : look_up_with_addr2line(file, addresses);
}

}  // namespace warpgauge
