#include "analysis/kernel/reach_facts.hpp"

namespace warpgauge {
namespace {

using Accesses = std::unordered_set<ArgumentMask>;
using Pointers = std::vector<const ArgumentPointer*>;

// The pointers from which the accesses compute their addresses, or nullopt if one of them has none.
std::optional<Pointers> pointers_behind(const Accesses& accesses, const Launch& launch, bool to_descriptors) {
  Pointers found;
  for (const ArgumentMask& arguments : accesses) {
    const std::size_t before = found.size();
    for (const ArgumentPointer& pointer : launch.pointers) {
      if (!arguments.test(argument_bit(pointer.offset))) continue;
      if (to_descriptors && !pointer.tensor) return std::nullopt;
      found.push_back(&pointer);
    }
    if (found.size() == before) return std::nullopt;
  }
  return found;
}

template <class Key>
double total_of(const std::map<Key, std::uint64_t>& bytes) {
  double total = 0;
  for (const auto& entry : bytes) total += static_cast<double>(entry.second);
  return total;
}

// Each access is assumed to stay inside the allocation of the pointer from which its address was computed.
std::optional<double> allocation_bytes(const Accesses& accesses, const Launch& launch) {
  const auto pointers = pointers_behind(accesses, launch, false);
  if (!pointers) return std::nullopt;
  std::map<std::uint32_t, std::uint64_t> by_allocation;
  for (const ArgumentPointer* pointer : *pointers)
    by_allocation[pointer->allocation] = std::max(by_allocation[pointer->allocation], pointer->bytes);
  return total_of(by_allocation);
}

std::optional<double> tma_bytes(const SourceProfile::Reach& reach, const Launch& launch) {
  const auto pointers = pointers_behind(reach.by_descriptor, launch, true);
  const auto in_bulk = allocation_bytes(reach.in_bulk, launch);
  if (!pointers || !in_bulk) return std::nullopt;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint64_t> by_address;
  for (const ArgumentPointer* pointer : *pointers) {
    std::uint64_t& bytes = by_address[{pointer->allocation, pointer->bytes}];
    bytes = std::max(bytes, pointer->tensor->bytes);
  }
  return total_of(by_address) + *in_bulk;
}

std::optional<double> tile_fill(const SourceProfile::Reach& reach, const Launch& launch) {
  std::optional<double> least;
  for (const ArgumentPointer* pointer : pointers_behind(reach.by_descriptor, launch, true).value_or(Pointers())) {
    const auto [bytes, tiled_bytes] = *pointer->tensor;
    least = std::min(least.value_or(1), static_cast<double>(bytes) / static_cast<double>(tiled_bytes));
  }
  return least;
}

}  // namespace

std::map<std::string, std::optional<double>> reach_facts(const Launch& launch, const SourceProfile* source) {
  const bool is_known = source != nullptr && source->has_counts && source->code->has_text;
  const Accesses anywhere{ArgumentMask()};
  const SourceProfile::Reach unknown{anywhere, anywhere, anywhere};
  const SourceProfile::Reach& loads = is_known ? source->loads_from : unknown;
  const SourceProfile::Reach& stores = is_known ? source->stores_to : unknown;
  return {{"launch__readable_bytes", allocation_bytes(loads.by_threads, launch)},
          {"launch__writable_bytes", allocation_bytes(stores.by_threads, launch)},
          {"launch__tma_readable_bytes", tma_bytes(loads, launch)},
          {"launch__tma_writable_bytes", tma_bytes(stores, launch)},
          {"launch__tma_tile_fill", tile_fill(loads, launch)}};
}

}  // namespace warpgauge
