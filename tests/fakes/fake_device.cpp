#include "fakes/fake_device.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace warpgauge::fakes {
namespace {

// It aborts, because the code under test would turn an exception into a skipped launch.
void require(bool condition, const char* breach) {
  if (condition) return;
  std::fprintf(stderr, "broken contract: %s\n", breach);
  std::abort();
}

}  // namespace

Address FakeDevice::next_address(std::uint64_t size) {
  constexpr std::uint64_t gap = 4096;
  return std::exchange(top_, top_ + (size / gap + 2) * gap);
}

char* FakeDevice::bytes_at(Address address, std::uint64_t size) {
  const auto after = bytes_.upper_bound(address);
  require(after != bytes_.begin(), "access outside any allocation");
  auto& [base, bytes] = *std::prev(after);
  const std::uint64_t end = address - base + size;
  require(end <= (buffers.contains(base) ? buffers[base] : bytes.size()), "access outside any allocation");
  if (end > bytes.size()) bytes.resize(end, '?');
  return bytes.data() + (address - base);
}

Address FakeDevice::add_region(const std::vector<Word>& words, MemoryKind kind, const char* description) {
  const std::uint64_t size = words.size() * sizeof(Word);
  const Address base = next_address(size);
  const char* start = reinterpret_cast<const char*>(words.data());
  bytes_[base].assign(start, start + size);
  regions_[base] = {{base, size}, kind, base, description};
  return base;
}

void FakeDevice::free_region(Address base) {
  regions_.erase(base);
  bytes_.erase(base);
}

std::uint64_t FakeDevice::add_array(Word value, bool writable) {
  const std::uint64_t id = arrays_.size() + 1;
  arrays_[id] = {{id, sizeof value, writable}, value};
  return id;
}

Word FakeDevice::peek(Address address) {
  Word word = 0;
  std::memcpy(&word, bytes_at(address, sizeof word), sizeof word);
  return word;
}

void FakeDevice::poke(Address address, Word value) {
  std::memcpy(bytes_at(address, sizeof value), &value, sizeof value);
}

Word FakeDevice::load(Address address) {
  loaded += peek(address);
  return peek(address);
}

void FakeDevice::run_kernel(const std::function<void()>& body) {
  ++kernels_run;
  loaded = 0;
  body();
  if (in_pass) loaded_in_pass.push_back(loaded);
}

Memory FakeDevice::memory() const {
  Memory memory;
  for (const auto& entry : regions_) memory[entry.first] = bytes_.at(entry.first);
  for (const auto& [id, array] : arrays_) {
    const char* start = reinterpret_cast<const char*>(&array.second);
    memory[id].assign(start, start + sizeof(Word));
  }
  return memory;
}

void FakeDevice::step(const char* call) {
  cpu_thread();
  if (++calls == fail_at) failed_call = call;
  if (calls == fail_at || (stay_down && !failed_call.empty())) throw DeviceError(concat(call, " failed"));
}

void FakeDevice::leave_room(std::uint64_t bytes) {
  constexpr std::uint64_t kept_free_by_the_store = std::uint64_t{1} << 30U;
  device_room = kept_free_by_the_store + bytes;
}

bool FakeDevice::wait_idle(Seconds /*bound*/) {
  step("wait_idle");
  return !busy();
}

std::vector<Region> FakeDevice::regions() {
  step("regions");
  std::vector<Region> list;
  list.reserve(regions_.size());
  for (const auto& entry : regions_) list.push_back(entry.second);
  return list;
}

std::vector<OpaqueArray> FakeDevice::arrays() {
  step("arrays");
  std::vector<OpaqueArray> list;
  list.reserve(arrays_.size());
  for (const auto& entry : arrays_) list.push_back(entry.second.first);
  return list;
}

std::uint64_t FakeDevice::free_bytes() {
  step("free_bytes");
  return device_room;
}

std::uint64_t FakeDevice::free_host_bytes() {
  step("free_host_bytes");
  return host_room;
}

Address FakeDevice::allocate(std::uint64_t size) {
  step("allocate");
  if (size > device_room) return 0;
  device_room -= size;
  const Address base = next_address(size);
  buffers[base] = size;
  bytes_[base];
  return base;
}

void FakeDevice::release(Span span) noexcept {
  require(buffers.erase(span.base) == 1, "release of what was not allocated");
  bytes_.erase(span.base);
  device_room += span.size;
}

std::vector<Fingerprint> FakeDevice::fingerprint(std::span<const Span> chunks) {
  require(!in_pass, "fingerprint inside a pass");
  step("fingerprint");
  std::vector<Fingerprint> prints;
  for (const Span chunk : chunks) {
    const std::string_view bytes(bytes_at(chunk.base, chunk.size), chunk.size);
    const bool zeros = bytes[0] == 0 && bytes.substr(1) == bytes.substr(0, bytes.size() - 1);
    prints.push_back(zeros ? 0 : std::hash<std::string_view>()(bytes) | 1U);
  }
  return prints;
}

std::vector<Address> FakeDevice::find_pointers(std::span<const Span> chunks, std::span<const Span> targets) {
  require(!in_pass, "find_pointers inside a pass");
  step("find_pointers");
  std::vector<Address> lowest(targets.size());
  for (const Span chunk : chunks) {
    for (Address at = chunk.base; at < chunk.end(); at += sizeof(Word)) {
      const Word word = peek(at);
      for (std::size_t i = 0; i < targets.size(); ++i) {
        if (word >= targets[i].base && word < targets[i].end() && (lowest[i] == 0 || word < lowest[i]))
          lowest[i] = word;
      }
    }
  }
  return lowest;
}

// A call that fails may have done part of its work.
void FakeDevice::copy(std::span<const Copy> copies) {
  for (const Copy& item : copies) {
    step("copy");
    char* to = bytes_at(item.to, item.size);
    if (item.from == 0) {
      std::memset(to, 0, item.size);
    } else {
      std::memcpy(to, bytes_at(item.from, item.size), item.size);
    }
  }
}

void FakeDevice::read(Address from, std::span<char> to) {
  step("read");
  std::memcpy(to.data(), bytes_at(from, to.size()), to.size());
}

void FakeDevice::write(Address to, std::span<const char> from) {
  step("write");
  ++host_writes;
  std::memcpy(bytes_at(to, from.size()), from.data(), from.size());
}

void FakeDevice::export_array(const OpaqueArray& array, Address to) {
  step("export_array");
  poke(to, texel(array.id));
}

void FakeDevice::import_array(const OpaqueArray& array, Address from) {
  require(array.writable, "write to a read-only array");
  step("import_array");
  texel(array.id) = peek(from);
}

void FakeDevice::evict_l2() {
  step("evict_l2");
  ++evictions;
}

double FakeDevice::read_timer() {
  step("read_timer");
  return kernel_nanoseconds;
}

}  // namespace warpgauge::fakes
