#include "collect/snapshot/array_guard.hpp"

namespace warpgauge {

ArrayGuard::ArrayGuard(Device& device) : device_(device) {
  for (const OpaqueArray& array : device.arrays()) {
    empty_ = false;
    if (!array.writable) continue;
    Entry entry{array, std::make_unique<Buffer>(device, array.size), std::make_unique<Buffer>(device, array.size)};
    if (!*entry.before || !*entry.after) {
      throw Skip(cannot_replay("There is no room to save the program's CUDA arrays."));
    }
    device.export_array(array, entry.before->span().base);
    entries_.push_back(std::move(entry));
  }
}

std::vector<Fingerprint> ArrayGuard::fingerprints(const Buffer& buffer) {
  std::vector<Span> chunks;
  append_chunks(buffer.span(), chunks);
  return device_.fingerprint(chunks);
}

void ArrayGuard::close() {
  for (const Entry& entry : entries_) device_.export_array(entry.array, entry.after->span().base);
}

void ArrayGuard::rewind() {
  for (const Entry& entry : entries_) device_.import_array(entry.array, entry.before->span().base);
}

bool ArrayGuard::put_back() {
  bool right = true;
  for (const Entry& entry : entries_) {
    device_.import_array(entry.array, entry.after->span().base);
    device_.export_array(entry.array, entry.before->span().base);
    right = right && fingerprints(*entry.before) == fingerprints(*entry.after);
  }
  return right;
}

}  // namespace warpgauge
