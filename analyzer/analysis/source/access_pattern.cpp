#include "analysis/source/access_pattern.hpp"

#include <algorithm>
#include <bit>

namespace warpgauge {
namespace {

std::vector<const WarpAccess*> typical_samples(const AccessRecord& access) {
  constexpr std::uint64_t least_ratio =
      20;  // of ideal to excess; with less excess, the edges of an array are enough to cause it
  std::vector<const WarpAccess*> chosen;
  for (const bool has_excess :
       {least_ratio * access.excess > access.ideal, least_ratio * access.excess <= access.ideal}) {
    for (const WarpAccess& sample : access.samples) {
      if (sample.has_excess == has_excess) chosen.push_back(&sample);
    }
    if (!chosen.empty()) break;
  }
  return chosen;
}

}  // namespace

LaneAddresses lane_addresses(const WarpAccess& request) {
  LaneAddresses addresses;
  auto offset = request.offsets.begin();
  for (std::size_t lane = 0; lane < addresses.size(); ++lane) {
    if ((request.lanes >> lane & 1U) != 0) addresses.at(lane) = request.base + static_cast<std::uint64_t>(*offset++);
  }
  return addresses;
}

std::uint64_t first_address(const WarpAccess& request) {
  return request.base + static_cast<std::uint64_t>(*std::min_element(request.offsets.begin(), request.offsets.end()));
}

LanePattern pattern_of(const AccessRecord& access, bool is_indirect) {
  constexpr std::int64_t shortest_tile_row = 32;
  constexpr std::int64_t shortest_matrix_row = 256;
  const std::vector<const WarpAccess*> samples = typical_samples(access);
  if (samples.empty()) return {};
  LanePattern pattern;
  pattern.example = *std::max_element(samples.begin(), samples.end(), [](const WarpAccess* a, const WarpAccess* b) {
    return std::popcount(a->lanes) < std::popcount(b->lanes);
  });
  std::map<std::int64_t, std::size_t> steps;
  std::size_t pairs = 0;
  for (const WarpAccess* sample : samples) {
    for (std::size_t i = 1; i < sample->offsets.size(); ++i, ++pairs)
      ++steps[sample->offsets[i] - sample->offsets[i - 1]];
  }
  const auto with = [&pattern](AccessPattern kind) { return LanePattern{kind, pattern.stride, pattern.example}; };
  if (pairs == 0) return with(AccessPattern::contiguous);
  // Each lane has a stack of its own, so equal addresses are neighbours there.
  if (steps.size() == 1 && steps.contains(0))
    return {access.space == Space::local ? AccessPattern::contiguous : AccessPattern::broadcast, 0, pattern.example};
  if (access.space == Space::local) return with(is_indirect ? AccessPattern::gather : AccessPattern::irregular);

  // Lanes that repeat their neighbour's address cost nothing, so the stride is that between the others.
  if (steps.contains(0)) pairs -= steps.extract(0).mapped();
  const auto [step, count] =
      *std::max_element(steps.begin(), steps.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  const bool has_excess = samples.front()->has_excess;
  if (2 * count <= pairs || (is_indirect && 10 * count < 9 * pairs))
    return with(is_indirect ? AccessPattern::gather : AccessPattern::irregular);
  pattern.stride = step;
  if (std::abs(step) <= access.width) {
    if (!has_excess) return with(AccessPattern::contiguous);
    if (count < pairs) return with(AccessPattern::short_rows);
    // A cp.async can also take more sectors for the sake of its destination.
    return with(access.space == Space::global && first_address(*pattern.example) % sector_size != 0
                    ? AccessPattern::misaligned
                    : AccessPattern::contiguous);
  }
  const bool is_column = std::abs(step) >= (access.space == Space::shared ? shortest_tile_row : shortest_matrix_row);
  return with(is_column ? AccessPattern::column : AccessPattern::strided);
}

}  // namespace warpgauge
