#include "analysis/source/tile_layout.hpp"

#include <algorithm>
#include <numeric>

namespace warpgauge {
namespace {

constexpr unsigned lane_count = 32, bank_count = 32, bank_bytes = 4, bank_row = bank_count * bank_bytes;

Wavefronts in_groups_of(unsigned group, const LaneAddresses& addresses, bool shares) {
  Wavefronts sum{.group = group};
  unsigned most = 0;
  for (unsigned first = 0; first < lane_count; first += group) {
    std::array<unsigned, bank_count> in_bank{};
    for (unsigned lane = first; lane < first + group; ++lane) {
      const std::optional<std::uint64_t>& own = addresses.at(lane);
      const auto wants_the_same = [&own](const auto& other) {
        return other && *other / bank_bytes == *own / bank_bytes;
      };
      if (own && !(shares && std::any_of(&addresses.at(first), &own, wants_the_same)))
        ++in_bank.at(*own / bank_bytes % bank_count);
    }
    const unsigned busiest = *std::max_element(in_bank.begin(), in_bank.end());
    sum.actual += busiest;
    sum.without_conflicts += std::min(busiest, 1U);
    if (busiest > most) sum.busiest_first = first;
    most = std::max(most, busiest);
  }
  return sum;
}

bool is_in_pairs(const LaneAddresses& addresses, unsigned distance) {
  for (unsigned lane = 0; lane < lane_count; ++lane) {
    if (addresses.at(lane) && addresses.at(lane ^ distance) && addresses.at(lane) != addresses.at(lane ^ distance))
      return false;
  }
  return true;
}

using Tile = std::vector<const AccessRecord*>;

Tile tile_around(const AccessRecord& worst, std::span<const AccessRecord> all, std::uint64_t fewest_requests) {
  Tile shared;
  for (const AccessRecord& access : all) {
    if (access.space == Space::shared && access.requests >= fewest_requests) shared.push_back(&access);
  }
  std::sort(shared.begin(), shared.end(), [](const auto* a, const auto* b) { return a->lowest < b->lowest; });
  Tile tile;
  std::uint64_t end = 0;
  for (const AccessRecord* access : shared) {
    if (access->lowest >= end && contains(tile, &worst)) break;
    if (access->lowest >= end) tile.clear();
    tile.push_back(access);
    end = std::max<std::uint64_t>(end, std::uint64_t{access->highest} + access->width);
  }
  return tile;
}

bool removes_all_conflicts(const TileLayout& layout, const Tile& tile) {
  return std::all_of(tile.begin(), tile.end(), [&layout](const AccessRecord* access) {
    return std::all_of(access->samples.begin(), access->samples.end(), [&](const WarpAccess& sample) {
      const Wavefronts after = wavefronts_of(layout.apply(lane_addresses(sample)), *access);
      return after.actual == after.without_conflicts;
    });
  });
}

// The likeliest first: the lane stride, the distance between lanes that conflict, and powers of two.
std::vector<std::uint64_t> row_lengths(const AccessRecord& worst, std::optional<std::int64_t> stride) {
  constexpr std::uint64_t longest_row = 16384;
  std::int64_t apart = 0;
  for (const WarpAccess& sample : worst.samples) {
    for (const std::int64_t a : sample.offsets) {
      for (const std::int64_t b : sample.offsets) apart = (a - b) % bank_row == 0 ? std::gcd(apart, a - b) : apart;
    }
  }
  std::vector<std::uint64_t> rows;
  if (stride && std::abs(*stride) >= bank_row / 4) rows.push_back(static_cast<std::uint64_t>(std::abs(*stride)));
  if (apart > 0) add_once(rows, static_cast<std::uint64_t>(apart));
  for (std::uint64_t row = longest_row; row >= bank_row / 4; row /= 2) add_once(rows, row);
  return rows;
}

// A cp.async has a record for each of its sides.
bool is_wide_copy(const AccessRecord& access, std::span<const AccessRecord> all) {
  return access.width == 16 && access.writes &&
         std::any_of(all.begin(), all.end(), [&access](const AccessRecord& other) {
           return other.offset == access.offset && other.space == Space::global && !other.writes;
         });
}

TileAdvice search_layouts(const AccessRecord& worst, std::optional<std::int64_t> stride,
                          std::span<const AccessRecord> all, std::uint64_t fewest_requests) {
  Tile tile = tile_around(worst, all, fewest_requests);
  TileLayout layout{tile.front()->lowest, bank_bytes};
  TileAdvice advice{.instructions = tile.size(), .narrowest = worst.width};
  for (const AccessRecord* access : tile) {
    if (access->samples.empty()) return advice;
    advice.is_filled_by_wide_copies |= is_wide_copy(*access, all);
    layout.element = std::max<std::uint64_t>(layout.element, access->width);
    advice.narrowest = std::min<std::uint64_t>(advice.narrowest, access->width);
  }
  layout.base -= layout.base % layout.element;
  // Most layouts fail on these at once.
  std::stable_partition(tile.begin(), tile.end(), [](const AccessRecord* access) { return access->excess > 0; });
  if (removes_all_conflicts({layout.base, layout.element, bank_row}, tile)) return advice;
  for (const std::uint64_t row : row_lengths(worst, stride)) {
    if (row % layout.element != 0) continue;
    for (std::uint64_t padding = layout.element; !advice.padded && padding < bank_row && padding <= row / 2;
         padding += layout.element) {
      if (const TileLayout padded{layout.base, layout.element, row, padding}; removes_all_conflicts(padded, tile))
        advice.padded = padded;
    }
    for (std::uint64_t ways = 2;
         !advice.swizzled && ways * layout.element <= bank_row && row % (ways * layout.element) == 0; ways *= 2) {
      if (const TileLayout swizzled{layout.base, layout.element, row, 0, ways}; removes_all_conflicts(swizzled, tile))
        advice.swizzled = swizzled;
    }
  }
  return advice;
}

}  // namespace

Wavefronts wavefronts_of(const LaneAddresses& addresses, const AccessRecord& access) {
  const unsigned group = bank_row / std::max(access.width, bank_bytes);
  const bool shares = !(access.reads && access.writes);
  if (!access.writes && group < lane_count && (is_in_pairs(addresses, 1) || is_in_pairs(addresses, 2))) {
    if (const Wavefronts paired = in_groups_of(2 * group, addresses, shares); paired.actual == paired.without_conflicts)
      return paired;
  }
  return in_groups_of(group, addresses, shares);
}

LaneAddresses TileLayout::apply(LaneAddresses addresses) const {
  for (std::optional<std::uint64_t>& address : addresses) {
    if (!address) continue;
    const std::uint64_t at = *address - base;
    address = base + (swizzle > 0 ? at ^ (at / row % swizzle * element) : at + at / row * padding);
  }
  return addresses;
}

TileAdvice advise_on_tile(const AccessRecord& worst, std::optional<std::int64_t> stride,
                          std::span<const AccessRecord> all) {
  if (TileAdvice advice = search_layouts(worst, stride, all, 0); advice.padded || advice.swizzled) return advice;
  // An epilogue often reuses the operands' memory with a layout of its own.
  constexpr std::uint64_t rarer = 16;
  TileAdvice advice = search_layouts(worst, stride, all, worst.requests / rarer);
  advice.omits_rare = true;
  return advice;
}

}  // namespace warpgauge
