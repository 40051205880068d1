#include "capsule/capsule_file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <cstring>

#include "base/parallel.hpp"
#include "capsule/capsule_json.hpp"
#include "capture/container.hpp"

namespace warpgauge {

namespace {

constexpr std::uint32_t capsule_format_version = 1;
// The file starts and ends with a skippable frame of zstd's, so that `zstd -t` checks it.
constexpr std::string_view header_start{"\x57\x2A\x4D\x18\x0C\0\0\0WGKERNEL", 16};  // then the version
constexpr std::string_view trailer_start{"\x58\x2A\x4D\x18\x10\0\0\0", 8};          // then the description's frame
constexpr std::uint64_t largest_frame = std::uint64_t{1} << 30U;

template <class Plain>
std::string_view bytes_in(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Arrays of floats gain little from a higher level.
std::string pack(std::string_view bytes) { return compress_frame(bytes, 1); }

bool lies_within(ByteRange part, ByteRange whole) {
  return part.base >= whole.base && part.size <= whole.size && part.base - whole.base <= whole.size - part.size;
}

}  // namespace

bool is_capsule(const Path& path) {
  return path.extension() == capsule_extension || read_file_start(path, header_start.size()) == header_start;
}

CapsuleWriter::CapsuleWriter(Path path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {
  if (file_) size_ = static_cast<std::uint64_t>(lseek(file_.get(), 0, SEEK_END));
  if (size_ == 0) append(concat(header_start, bytes_in(capsule_format_version)));
}

Capsule::Frame CapsuleWriter::append(std::string_view bytes) {
  if (!file_ || !write_all(file_.get(), bytes))
    throw InputError(concat("cannot write the capsule: ", system_error_text()));
  return {std::exchange(size_, size_ + bytes.size()), bytes.size()};
}

std::vector<Capsule::Frame> CapsuleWriter::add(std::span<const std::string_view> parts) {
  Strings packed(parts.size());
  for_each_in_parallel(parts.size(), [&](std::size_t i) { packed[i] = pack(parts[i]); });
  std::vector<Capsule::Frame> frames;
  frames.reserve(packed.size());
  for (const auto& bytes : packed) frames.push_back(append(bytes));
  return frames;
}

void CapsuleWriter::describe(const Capsule& capsule) {
  const Capsule::Frame description = append(pack(json_fields::dump(capsule)));
  append(concat(trailer_start, bytes_in(description)));
}

CapsuleFile::CapsuleFile(Path path) : path_(std::move(path)), file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_) fail("cannot be read: " + system_error_text());
  if (read_file_start(path_, header_start.size()) != header_start)
    fail("is not a capsule; 'warpgauge lift' writes one");
  size_ = static_cast<std::uint64_t>(lseek(file_.get(), 0, SEEK_END));
  std::uint32_t version = 0;
  stored({header_start.size(), sizeof version}).copy(reinterpret_cast<char*>(&version), sizeof version);
  if (version > capsule_format_version) {
    fail(concat("has format version ", version, ", newer than the version ", capsule_format_version,
                " that this warpgauge reads; upgrade warpgauge"));
  }
  Capsule::Frame description;
  const std::size_t trailer_size = trailer_start.size() + sizeof description;
  const std::string trailer = stored({size_ - trailer_size, trailer_size});
  if (!trailer.starts_with(trailer_start)) fail("is truncated");
  std::memcpy(&description, &trailer[trailer_start.size()], sizeof description);
  const std::string text = read_whole(description);
  try {
    Json::parse(text).get_to(capsule);
  } catch (const std::exception& error) {
    fail(concat("is corrupt: ", std::string_view(error.what()).substr(0, 200)));
  }
  check_description();
}

void CapsuleFile::check_description() const {
  const auto require = [this](bool holds) {
    if (!holds) fail("is corrupt: its description contradicts itself");
  };
  const ByteRange addresses{0, std::uint64_t{1} << 57U};
  const ByteRange arguments{0, capsule.arguments.size()};
  for (const ByteRange parameter : capsule.parameters) require(lies_within(parameter, arguments));
  for (const ArgumentPointer& pointer : capsule.pointers)
    require(lies_within({pointer.offset, sizeof(void*)}, arguments));
  std::map<std::uint64_t, ByteRange> by_base;
  std::uint64_t end = 0;
  for (const ByteRange allocation : capsule.allocations) {
    require(lies_within(allocation, addresses) && allocation.base >= std::exchange(end, allocation.end()));
    by_base[allocation.base] = allocation;
  }
  for (const Capsule::Global& global : capsule.globals) {
    require(lies_within(global.memory, addresses));
    by_base[global.memory.base] = global.memory;
  }
  for (const Capsule::Piece& piece : capsule.pieces) {
    const auto next = by_base.upper_bound(piece.memory.base);
    require(piece.memory.size <= Capsule::largest_piece && next != by_base.begin() &&
            lies_within(piece.memory, std::prev(next)->second));
  }
}

std::string CapsuleFile::stored(ByteRange range) const {
  if (!lies_within(range, {0, size_}) || range.size > largest_frame) fail("is truncated");
  std::string bytes(range.size, '\0');
  if (pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(range.base)) != std::ssize(bytes))
    fail("cannot be read: " + system_error_text());
  return bytes;
}

void CapsuleFile::unpack(std::string_view packed, std::span<char> to) const {
  const std::size_t size = ZSTD_decompress(to.data(), to.size(), packed.data(), packed.size());
  if (size != to.size())
    fail(concat("is corrupt: ", ZSTD_isError(size) != 0 ? ZSTD_getErrorName(size) : "a part is too short"));
}

std::string CapsuleFile::read_whole(Capsule::Frame frame) const {
  const std::string packed = stored(frame);
  const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > largest_frame) fail("is corrupt: a part has a damaged header");
  std::string bytes(size, '\0');
  unpack(packed, bytes);
  return bytes;
}

void CapsuleFile::read(Capsule::Frame frame, std::span<char> to) const {
  frame.size == 0 ? std::fill(to.begin(), to.end(), '\0') : unpack(stored(frame), to);
}

void CapsuleFile::verify() const {
  (void)cubin();
  for_each_in_parallel(capsule.pieces.size(), [this](std::size_t i) {
    const Capsule::Piece& piece = capsule.pieces[i];
    thread_local std::string bytes;
    bytes.resize(piece.memory.size);
    for (const Capsule::Frame frame : {piece.before, piece.after.value_or(Capsule::Frame())}) {
      if (frame.size > 0) read(frame, bytes);
    }
  });
}

void CapsuleFile::fail(const std::string& complaint) const {
  throw InputError(concat("'", path_.string(), "' ", complaint));
}

}  // namespace warpgauge
