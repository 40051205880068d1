#include "runner/addresses/tally.hpp"

#include <bit>

#include "runner/mapped_memory.hpp"

namespace warpgauge {
namespace {

using tables::channels;
using tables::sector_bytes;

constexpr std::uint64_t bytes_of_a_word = 32 * sector_bytes;  // that one word of a bitmap stands for

WarpAccess access_of(const tables::Sample& sample, bool has_excess) {
  const auto lanes = static_cast<std::uint32_t>(sample.lanes);
  WarpAccess access{lanes, sample.addresses[std::countr_zero(lanes)], {}, has_excess};
  for (unsigned lane = 0; lane < tables::warp_size; ++lane) {
    if ((lanes >> lane & 1U) != 0)
      access.offsets.push_back(static_cast<std::int64_t>(sample.addresses[lane] - access.base));
  }
  return access;
}

// A padding is tried on every sample of shared memory. Elsewhere, one that repeats another's pattern tells nothing new.
std::vector<WarpAccess> samples_of(const tables::Site& site, Space space, const std::vector<tables::Sample>& pool) {
  std::vector<WarpAccess> samples;
  for (std::size_t slot = 0; slot < std::size(site.samples); ++slot) {
    if (site.samples[slot] == 0 || site.samples[slot] > pool.size()) continue;
    WarpAccess next = access_of(pool[site.samples[slot] - 1], slot >= tables::samples_of_a_kind);
    const auto repeats = [&](const WarpAccess& other) {
      return other.lanes == next.lanes && other.offsets == next.offsets &&
             other.base % sector_bytes == next.base % sector_bytes;
    };
    if (space == Space::shared || std::none_of(samples.begin(), samples.end(), repeats))
      samples.push_back(std::move(next));
  }
  return samples;
}

// The bits from `first` up to `end` that are set, as bytes.
std::uint64_t marked_bytes(const std::vector<tables::Word>& bitmap, std::uint64_t first, std::uint64_t end) {
  std::uint64_t sectors = 0;
  for (std::uint64_t word = first / 32; word * 32 < end; ++word) {
    tables::Word bits = bitmap[word];
    if (bits == 0) continue;
    if (word == first / 32) bits &= ~0U << first % 32;
    if (word == end / 32) bits &= ~(~0U << end % 32);
    sectors += static_cast<std::uint64_t>(std::popcount(bits));
  }
  return sectors * sector_bytes;
}

}  // namespace

Tally::~Tally() {
  for (const Span span : owned_) device_.release(span);
}

Address Tally::zeros(std::uint64_t bytes) {
  const Address address = device_.allocate(bytes);
  if (address == 0) throw Skip({ProblemCode::no_room, "The GPU has no room for the probe's tables.", ""});
  owned_.push_back({address, bytes});
  CU_CALL(cuMemsetD8Async, address, 0, bytes, device_.stream());
  return address;
}

template <class T>
void Tally::put(T* to, std::span<const T> values) {
  device_.write(reinterpret_cast<Address>(to), {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

template <class T>
std::vector<T> Tally::fetch(const T* from, std::size_t count) const {
  std::vector<T> values(count);
  if (count > 0)
    device_.read(reinterpret_cast<Address>(from), {reinterpret_cast<char*>(values.data()), count * sizeof(T)});
  return values;
}

void Tally::prepare_accesses(Span code, const AddressPlan& plan, std::vector<ByteRange> memory) {
  constexpr std::size_t room_for_sums = std::size_t{4} << 20U;
  constexpr std::size_t most_copies = 256;
  constexpr std::size_t most_samples = 32768;
  probe_.code = code.base;
  probe_.instructions = static_cast<tables::Word>(code.size / tables::instruction_bytes);
  const std::size_t entries = std::size_t{probe_.instructions} * channels;
  probe_.copies = static_cast<tables::Word>(
      std::clamp<std::size_t>(room_for_sums / (entries * sizeof(tables::Sums)), 1, most_copies));
  probe_.sums = zeroed<tables::Sums>(probe_.copies * entries);
  probe_.sites = zeroed<tables::Site>(entries);
  probe_.pool_size = static_cast<tables::Word>(std::min(most_samples, entries * tables::samples_of_a_kind));
  probe_.pool = zeroed<tables::Sample>(probe_.pool_size);
  probe_.pool_used = zeroed<tables::Word>(2);
  probe_.calls_elsewhere = probe_.pool_used + 1;
  const tables::Site cached{.is_cached_copy = 1};
  for (const std::uint32_t offset : plan.cached_copies)
    put(probe_.sites + std::size_t{offset} / tables::instruction_bytes * channels + tables::global, {&cached, 1});
  add_bitmaps(std::move(memory));
  put(reinterpret_cast<tables::Probe*>(probe_address_), {&probe_, 1});
}

void Tally::add_bitmaps(std::vector<ByteRange> memory) {
  for (const auto& [base, size] : rounded_out(std::move(memory), bytes_of_a_word)) {
    ranges_.push_back({base, size, 32 * bitmap_words_});
    bitmap_words_ += size / bytes_of_a_word;
  }
  if (ranges_.empty()) return;
  probe_.range_count = static_cast<tables::Word>(ranges_.size());
  probe_.ranges = zeroed<tables::Range>(ranges_.size());
  put(probe_.ranges, std::span<const tables::Range>(ranges_));
  probe_.read = zeroed<tables::Word>(bitmap_words_);
  probe_.written = zeroed<tables::Word>(bitmap_words_);
}

std::vector<tables::Sums> Tally::totals() const {
  const std::size_t entries = std::size_t{probe_.instructions} * channels;
  std::vector<tables::Sums> sums = fetch(probe_.sums, probe_.copies * entries);
  for (std::size_t i = entries; i < sums.size(); ++i) {
    tables::Sums& total = sums[i % entries];
    total = {total.requests + sums[i].requests, total.idle_lanes + sums[i].idle_lanes, total.ideal + sums[i].ideal,
             total.excess + sums[i].excess};
  }
  sums.resize(entries);
  return sums;
}

Addresses Tally::read_accesses(const AddressPlan& plan, std::vector<ArrayRecord> arrays) const {
  const std::vector<tables::Word> state = fetch(probe_.pool_used, 2);
  if (state[1] != 0) throw Skip({ProblemCode::cannot_replay, "It calls a function that was compiled separately.", ""});
  const std::vector<tables::Sums> sums = totals();
  const std::vector<tables::Site> sites = fetch(probe_.sites, sums.size());
  const std::vector<tables::Sample> pool = fetch(probe_.pool, std::min(state[0], probe_.pool_size));
  Addresses addresses{.module = plan.module, .arrays = std::move(arrays)};
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const auto offset = static_cast<std::uint32_t>(i / channels * tables::instruction_bytes);
    const auto& [requests, idle_lanes, ideal, excess] = sums[i];
    const std::uint64_t lanes = requests * tables::warp_size - idle_lanes;
    if (i % channels == tables::visit) {
      if (plan.markers.contains(offset)) addresses.visits.push_back({plan.markers.at(offset), requests, lanes});
    } else if (const tables::Site& site = sites[i]; requests > 0) {
      const auto space = static_cast<Space>(i % channels);
      addresses.accesses.push_back({offset, space, site.width, (site.flags & tables::reads) != 0,
                                    (site.flags & tables::writes) != 0, requests, lanes, ideal, excess,
                                    space == Space::shared ? ~site.lowest_inverted : 0, site.highest,
                                    samples_of(site, space, pool)});
    }
  }
  add_footprints(addresses);
  return addresses;
}

void Tally::add_footprints(Addresses& addresses) const {
  for (const bool is_read : {true, false}) {
    const std::vector<tables::Word> bitmap = fetch(is_read ? probe_.read : probe_.written, bitmap_words_);
    (is_read ? addresses.read : addresses.written) = marked_bytes(bitmap, 0, 32 * bitmap.size());
    for (ArrayRecord& array : addresses.arrays) {
      for (const auto& [base, size, first_bit] : ranges_) {
        const std::uint64_t start = std::max<std::uint64_t>(base, array.address);
        const std::uint64_t end = std::min<std::uint64_t>(base + size, array.address + array.size);
        if (start >= end) continue;
        (is_read ? array.read : array.written) +=
            marked_bytes(bitmap, first_bit + (start - base) / sector_bytes,
                         first_bit + (end - base + sector_bytes - 1) / sector_bytes);
      }
    }
  }
}

void Tally::prepare_blocks(std::size_t blocks) {
  probe_.blocks = zeroed<tables::BlockTime>(blocks);
  put(reinterpret_cast<tables::Probe*>(probe_address_), {&probe_, 1});
}

std::vector<BlockRun> Tally::read_blocks(std::size_t blocks) const {
  const std::vector<tables::BlockTime> times = fetch(probe_.blocks, blocks);
  tables::Count first = ~0ULL;
  for (const tables::BlockTime& time : times) first = std::min(first, time.start);
  std::vector<BlockRun> runs;
  for (const auto& [start, end, sm] : times) {
    if (start == 0 || end < start) return {};
    runs.push_back({static_cast<std::uint32_t>(sm), start - first, end - first});
  }
  return runs;
}

}  // namespace warpgauge
