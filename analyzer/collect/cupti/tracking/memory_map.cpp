#include "collect/cupti/tracking/memory_map.hpp"

namespace warpgauge {
namespace {

constexpr const char* shared_memory = "memory shared with another process (IPC) or a network card";
constexpr const char* multicast_memory = "multicast memory";
constexpr const char* peer_memory = "another device's memory";
constexpr const char* earlier_memory = "memory of an unknown kind from before the first block";

// 0 where nothing is allocated.
unsigned long long buffer_id_at(Address address) {
  CUpointer_attribute name = CU_POINTER_ATTRIBUTE_BUFFER_ID;
  unsigned long long id = 0;
  void* value = &id;
  CU_CALL(cuPointerGetAttributes, 1, &name, &value, address);
  return id;
}

template <class Value>
Value pointer_attribute(Address address, CUpointer_attribute attribute, Value otherwise) {
  Value value{};
  return CU_TRY(cuPointerGetAttribute, &value, attribute, address) == CUDA_SUCCESS ? value : otherwise;
}

std::optional<unsigned long long> access_to(Address mapping, int device) {
  const CUmemLocation here{CU_MEM_LOCATION_TYPE_DEVICE, device};
  unsigned long long access = 0;
  return CU_TRY(cuMemGetAccess, &access, &here, mapping) == CUDA_SUCCESS ? std::optional(access) : std::nullopt;
}

std::size_t bytes_per_channel(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
    case CU_AD_FORMAT_UNORM_INT8X1:
    case CU_AD_FORMAT_UNORM_INT8X2:
    case CU_AD_FORMAT_UNORM_INT8X4:
    case CU_AD_FORMAT_SNORM_INT8X1:
    case CU_AD_FORMAT_SNORM_INT8X2:
    case CU_AD_FORMAT_SNORM_INT8X4: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
    case CU_AD_FORMAT_UNORM_INT16X1:
    case CU_AD_FORMAT_UNORM_INT16X2:
    case CU_AD_FORMAT_UNORM_INT16X4:
    case CU_AD_FORMAT_SNORM_INT16X1:
    case CU_AD_FORMAT_SNORM_INT16X2:
    case CU_AD_FORMAT_SNORM_INT16X4: return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4;
    default: throw Skip(cannot_replay("The program has a surface in a format that cannot be saved."));
  }
}

}  // namespace

CUDA_MEMCPY3D array_extent(CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR shape{};
  CU_CALL(cuArray3DGetDescriptor, &shape, array);
  CUDA_MEMCPY3D copy{};
  copy.WidthInBytes = copy.srcPitch = copy.dstPitch = shape.Width * shape.NumChannels * bytes_per_channel(shape.Format);
  copy.Height = copy.srcHeight = copy.dstHeight = std::max<std::size_t>(shape.Height, 1);
  copy.Depth = std::max<std::size_t>(shape.Depth, 1);
  return copy;
}

void MemoryMap::erase_overlapping(Span span) {
  auto first = entries_.lower_bound(span.base);
  if (first != entries_.begin() && std::prev(first)->first + std::prev(first)->second.size > span.base) --first;
  entries_.erase(first, entries_.lower_bound(span.end()));
}

void MemoryMap::add(Address base, const Entry& entry) {
  if (base == 0 || entry.size == 0) return;
  const std::lock_guard lock(mutex_);
  erase_overlapping({base, entry.size});
  Entry& added = entries_[base] = entry;
  if (entry.origin == Origin::mapping && shared_handles_.contains(entry.detail))
    added.description = shared_handles_[entry.detail];
}

void MemoryMap::remove(Address base) {
  const std::lock_guard lock(mutex_);
  entries_.erase(base);
}

void MemoryMap::remove_range(Span span) {
  const std::lock_guard lock(mutex_);
  erase_overlapping(span);
}

void MemoryMap::remove_pinned(const void* host) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [host](const auto& item) {
    return item.second.origin == Origin::pinned && item.second.detail == reinterpret_cast<std::uint64_t>(host);
  });
}

void MemoryMap::remove_globals(const void* owner) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [owner](const auto& item) {
    return item.second.origin == Origin::global && item.second.detail == reinterpret_cast<std::uint64_t>(owner);
  });
}

void MemoryMap::remove_context(CUcontext context) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [context](const auto& item) { return item.second.context == context; });
  std::erase_if(arrays_, [context](const auto& item) { return item.second.context == context; });
}

void MemoryMap::reserve(Span span) {
  const std::lock_guard lock(mutex_);
  reservations_[span.base] = span.size;
}

void MemoryMap::unreserve(Address base) {
  const std::lock_guard lock(mutex_);
  reservations_.erase(base);
}

std::vector<Span> MemoryMap::reservations() const {
  const std::lock_guard lock(mutex_);
  std::vector<Span> spans;
  spans.reserve(reservations_.size());
  for (const auto& [base, size] : reservations_) spans.push_back({base, size});
  return spans;
}

void MemoryMap::share(Address address) {
  const auto found = find(address);
  const std::lock_guard lock(mutex_);
  if (found && entries_.contains(found->first) && *found->second.description == 0)
    entries_[found->first].description = shared_memory;
}

void MemoryMap::set_handle_use(std::uint64_t handle, HandleUse use) {
  const std::lock_guard lock(mutex_);
  if (use == HandleUse::own) {
    shared_handles_.erase(handle);
    return;
  }
  shared_handles_[handle] = use == HandleUse::multicast ? multicast_memory : shared_memory;
  for (auto& [base, entry] : entries_) {
    if (entry.origin == Origin::mapping && entry.detail == handle) entry.description = shared_memory;
  }
}

void MemoryMap::add_array(const void* handle, CUcontext context, CUarray level, bool writable) {
  const std::lock_guard lock(mutex_);
  arrays_.emplace(handle, Array{context, level, writable});
}

bool MemoryMap::mark_writable(CUarray level) {
  const std::lock_guard lock(mutex_);
  bool known = false;
  for (auto& [handle, array] : arrays_) {
    if (array.level == level) known = array.writable = true;
  }
  return known;
}

void MemoryMap::remove_array(const void* handle) {
  const std::lock_guard lock(mutex_);
  arrays_.erase(handle);
}

std::vector<OpaqueArray> MemoryMap::arrays(CUcontext context) const {
  const std::lock_guard lock(mutex_);
  std::vector<OpaqueArray> result;
  for (const auto& [handle, array] : arrays_) {
    if (array.context != context) continue;
    if (array.level == nullptr) {
      throw Skip(cannot_replay("The program shares images with a graphics API, and they cannot be saved."));
    }
    const CUDA_MEMCPY3D extent = array.writable ? array_extent(array.level) : CUDA_MEMCPY3D{};
    result.push_back({reinterpret_cast<std::uint64_t>(array.level), extent.WidthInBytes * extent.Height * extent.Depth,
                      array.writable});
  }
  return result;
}

std::optional<Region> MemoryMap::classify(Address base, const Entry& entry, CUcontext context, int device) const {
  Region region{{base, entry.size}, MemoryKind::device, entry.object != 0 ? entry.object : base, ""};
  const auto as = [&region](MemoryKind kind, const char* description = "") {
    region.kind = kind;
    region.description = description;
    return region;
  };
  if (const unsigned long long id = entry.adopted_id != 0 ? buffer_id_at(base) : 0; id != entry.adopted_id)
    return id == 0 ? std::nullopt : std::optional(as(MemoryKind::foreign, earlier_memory));
  const auto is_on_this_device = [&] {
    return pointer_attribute(base, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, device) == device;
  };
  region.pinned = entry.origin == Origin::pinned;
  if (*entry.description != '\0') {
    // A graphics API may have unmapped its memory unseen, and reading multicast memory or registers has effects.
    const bool can_be_read = (entry.description == shared_memory || entry.origin == Origin::imported) &&
                             is_on_this_device() && (entry.origin != Origin::mapping || access_to(base, device) > 0);
    return as(can_be_read ? MemoryKind::shared : MemoryKind::foreign, entry.description);
  }
  if (entry.origin == Origin::managed || region.pinned) return as(MemoryKind::host_visible);
  if (entry.origin == Origin::global && pointer_attribute(base, CU_POINTER_ATTRIBUTE_IS_MANAGED, 0U) != 0) {
    return as(MemoryKind::host_visible);
  }
  if (entry.context == context) return region;
  if (entry.context != nullptr) return as(MemoryKind::foreign, "another device's or context's memory");

  if (entry.origin == Origin::mapping) {
    // The mappings of one reservation are one array to the program.
    const auto next = reservations_.upper_bound(base);
    if (next != reservations_.begin() && base < std::prev(next)->first + std::prev(next)->second)
      region.object = std::prev(next)->first;
    const std::optional<unsigned long long> access = access_to(base, device);
    if (!access && entry.adopted_id != 0) return as(MemoryKind::foreign, earlier_memory);
    if (!access || access == CU_MEM_ACCESS_FLAGS_PROT_NONE) return std::nullopt;
    if (access == CU_MEM_ACCESS_FLAGS_PROT_READ) return as(MemoryKind::read_only);
  }
  const unsigned type = pointer_attribute(base, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 0U);
  if (type == 0) return std::nullopt;
  region.pinned = type == CU_MEMORYTYPE_HOST && pointer_attribute(base, CU_POINTER_ATTRIBUTE_IS_MANAGED, 0U) == 0;
  if (region.pinned || pointer_attribute(base, CU_POINTER_ATTRIBUTE_IS_MANAGED, 0U) != 0) {
    return as(MemoryKind::host_visible);
  }
  return is_on_this_device() ? region : as(MemoryKind::foreign, peer_memory);
}

std::vector<Region> MemoryMap::regions(CUcontext context, int device) const {
  const std::lock_guard lock(mutex_);
  std::vector<Region> result;
  for (const auto& [base, entry] : entries_) {
    if (const auto region = classify(base, entry, context, device)) result.push_back(*region);
  }
  return result;
}

std::optional<std::pair<Address, MemoryMap::Entry>> MemoryMap::find(Address address) const {
  const std::lock_guard lock(mutex_);
  const auto next = entries_.upper_bound(address);
  if (next == entries_.begin() || address > std::prev(next)->first + std::prev(next)->second.size) return std::nullopt;
  return *std::prev(next);
}

}  // namespace warpgauge
