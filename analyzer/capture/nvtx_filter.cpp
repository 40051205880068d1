#include "capture/nvtx_filter.hpp"

#include "base/text.hpp"

namespace warpgauge {

bool filter_matches(const std::string& filter, const OpenRanges& open) {
  // Try the filter as a literal name first, since a range's name may contain characters that are special in filters.
  const auto named_whole = [&filter](const NvtxRange& range) {
    return range.name == filter || range.name + "/" == filter;
  };
  if (std::any_of(open.begin(), open.end(), named_whole)) return true;

  const std::size_t at = filter.find('@');
  const std::string domain = at == std::string::npos ? "" : filter.substr(0, at);
  const std::string path = replace_all(replace_all(filter.substr(at + 1), "[", ""), "]", "");
  for (const auto& nesting : split(path, ',')) {
    auto next = open.begin();
    for (const auto& name : split(nesting, '/')) {
      if (name.empty()) continue;
      next = std::find_if(next, open.end(), [&](const NvtxRange& range) {
        return (name == "*" || range.name == name) && (domain.empty() || range.domain == domain);
      });
      if (next == open.end()) return false;
      ++next;
    }
  }
  return true;
}

bool any_filter_matches(const Strings& filters, const OpenRanges& open) {
  return std::any_of(filters.begin(), filters.end(), [&](const auto& filter) { return filter_matches(filter, open); });
}

}  // namespace warpgauge
