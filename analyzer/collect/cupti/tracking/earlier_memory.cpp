#include "collect/cupti/tracking/earlier_memory.hpp"

#include <array>

#include "base/host_memory.hpp"

namespace warpgauge {
namespace {

// Large allocations start at a block, and small ones share one, in slots.
constexpr std::uint64_t block_size = std::uint64_t{2} << 20U;
constexpr std::uint64_t slot_size = 512;
constexpr std::uint64_t globals_alignment = 256;
constexpr std::uint64_t largest_reservation = std::uint64_t{1} << 42U;

struct Allocation {
  Address base = 0;
  MemoryMap::Entry entry;
  Span reservation;  // of a mapping
};

std::optional<Allocation> allocation_at(Address address) {
  Span range;
  Span mapped;
  unsigned type = 0;
  unsigned managed = 0;
  CUmemoryPool pool = nullptr;
  MemoryMap::Entry entry;
  std::array names{
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,  CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR,
      CU_POINTER_ATTRIBUTE_MAPPING_SIZE,     CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,   CU_POINTER_ATTRIBUTE_CONTEXT,     CU_POINTER_ATTRIBUTE_BUFFER_ID};
  std::array<void*, names.size()> values{&range.base, &range.size, &mapped.base,   &mapped.size,     &type,
                                         &managed,    &pool,       &entry.context, &entry.adopted_id};
  CU_CALL(cuPointerGetAttributes, names.size(), names.data(), values.data(), address);
  if (type == 0 || range.size == 0 || mapped.size == 0) return std::nullopt;

  using Origin = MemoryMap::Origin;
  entry.size = range.size;
  if (managed != 0) {
    entry.origin = Origin::managed;
  } else if (pool != nullptr) {
    entry.origin = Origin::pool;
  } else if (entry.context == nullptr || (type != CU_MEMORYTYPE_HOST && range.size > mapped.size)) {
    return Allocation{
        mapped.base, {.size = mapped.size, .origin = Origin::mapping, .adopted_id = entry.adopted_id}, range};
  } else if (type == CU_MEMORYTYPE_HOST) {
    entry.origin = Origin::pinned;
    entry.detail = range.base;
  }
  return Allocation{range.base, entry};
}

void adopt(ProcessState& process, const Allocation& found) {
  if (found.entry.context != nullptr) process.contexts.add(found.entry.context);
  if (found.reservation.size > 0) process.memory.reserve(found.reservation);
  process.memory.add(found.base, found.entry);
}

Address rounded_up(Address address, std::uint64_t step) { return (address + step - 1) / step * step; }

// Returns the stretches in which it found nothing.
std::vector<Span> probe(
    ProcessState& process, Span span, std::uint64_t step,
    const std::function<bool(Address)>& is_ours = [](Address) { return false; }) {
  std::vector<Span> gaps;
  Address free_from = span.base;
  for (Address at = span.base; at < span.end();) {
    const auto found = allocation_at(at);
    if (!found) {
      at = rounded_up(at + 1, step);
      continue;
    }
    if (!process.memory.holds(found->base) && !is_ours(found->base)) adopt(process, *found);
    if (found->base > free_from) gaps.push_back({free_from, found->base - free_from});
    free_from = at = rounded_up(std::max(found->base + found->entry.size, at + 1), globals_alignment);
  }
  if (free_from < span.end()) gaps.push_back({free_from, span.end() - free_from});
  return gaps;
}

// Device memory is a range that the CPU may not touch; managed and pinned memory are mapped from a device file.
std::vector<Span> possible_ranges() {
  std::vector<Span> ranges;
  for (const auto& [start, end, access, file] : host_mappings()) {
    const std::uint64_t size = end - start;
    const bool is_reserved = access.starts_with("---") && file.empty() && size >= block_size;
    if ((is_reserved || file.starts_with("/dev/nvidia") || file.starts_with("/dev/zero")) &&
        size <= largest_reservation)
      ranges.push_back({start, size});
  }
  return ranges;
}

}  // namespace

void adopt_earlier_memory(ProcessState& process) {
  for (const Span range : possible_ranges()) {
    for (const Span gap : probe(process, range, block_size)) {
      const Address end = std::min(gap.end(), rounded_up(gap.base, block_size));
      probe(process, {gap.base, end - gap.base}, slot_size);
      if (end < gap.end()) process.unprobed.push_back({end, gap.end() - end});
    }
  }
  // Mappings are whole blocks, so none was missed.
  process.unprobed = without(process.unprobed, process.memory.reservations());
  debug_log("earlier allocations are known, but for those in ", counted(process.unprobed.size(), "range"));
}

std::vector<Span> without(const std::vector<Span>& spans, const std::vector<Span>& holes) {
  std::vector<Span> rest;
  auto hole = holes.begin();
  for (const Span span : spans) {
    Address at = span.base;
    while (hole != holes.end() && hole->end() <= at) ++hole;
    for (auto next = hole; next != holes.end() && next->base < span.end(); ++next) {
      if (next->base > at) rest.push_back({at, next->base - at});
      at = std::max(at, next->end());
    }
    if (at < span.end()) rest.push_back({at, span.end() - at});
  }
  return rest;
}

void adopt_around(ProcessState& process, Address address, const std::function<bool(Address)>& is_ours) {
  const Span block{address / block_size * block_size, block_size};
  probe(process, block, slot_size, is_ours);
  probe(process, {address, 1}, slot_size, is_ours);  // registered host memory starts at no slot
  process.unprobed = without(process.unprobed, {block});
  debug_log("probed around 0x", hex_text(address));
}

bool is_unknown_allocation(const ProcessState& process, Address address) {
  return !process.memory.holds(address) && allocation_at(address);
}

}  // namespace warpgauge
