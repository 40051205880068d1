#include "capture/container.hpp"

#include <zstd.h>

#include <cstring>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpgauge {
namespace {

// A zstd skippable frame of 12 bytes, so that `zstd -dc` prints the records.
constexpr std::string_view magic{"\x57\x2A\x4D\x18\x0C\0\0\0WGAUGCAP", 16};

// Limits for untrusted files. For scale, a launch takes about 2 KB, and a kernel of 100,000 instructions 10 MB.
constexpr std::size_t max_record_bytes = std::size_t{256} << 20U;
constexpr std::size_t max_expanded_bytes = std::size_t{4} << 30U;
constexpr std::size_t max_records = 4000000;

void for_each_line(std::string_view frame, const std::function<void(std::string_view)>& on_line) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_inBuffer input{frame.data(), frame.size(), 0};
  std::string block(ZSTD_DStreamOutSize(), '\0');
  std::string pending;
  for (std::size_t remaining = 1; remaining != 0;) {
    ZSTD_outBuffer output{block.data(), block.size(), 0};
    remaining = ZSTD_decompressStream(context.get(), &output, &input);
    if (ZSTD_isError(remaining) != 0) throw InputError(concat("is corrupt: ", ZSTD_getErrorName(remaining)));
    if (remaining != 0 && input.pos == input.size && output.pos == 0) throw InputError("is truncated");
    std::size_t start = 0;
    std::size_t end = pending.size();
    pending.append(block, 0, output.pos);
    for (; (end = pending.find('\n', end)) != std::string::npos; start = ++end) {
      on_line(std::string_view(pending).substr(start, end - start));
    }
    pending.erase(0, start);
    if (pending.size() > max_record_bytes) throw InputError("is over the limits: a record is larger than 256 MiB");
  }
  if (!pending.empty() || input.pos != input.size) throw InputError("is corrupt: it has data after its last record");
}

}  // namespace

std::string compress_frame(std::string_view bytes, int level) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw InputError(concat("cannot compress: ", ZSTD_getErrorName(size)));
  frame.resize(size);
  return frame;
}

bool has_container_magic(std::string_view bytes) { return bytes.starts_with(magic); }

std::string pack_records(std::string_view lines, std::uint32_t version) {
  constexpr int level = 6;
  return concat(magic, std::string_view(reinterpret_cast<const char*>(&version), sizeof version),
                compress_frame(lines, level));
}

std::uint32_t container_version(std::string_view bytes, std::uint32_t newest_version) {
  if (bytes.empty()) throw InputError("is empty");
  if (!has_container_magic(bytes) && !magic.starts_with(bytes)) throw InputError("is not a warpgauge capture");
  if (bytes.size() < container_header_size + 5) throw InputError("is truncated");
  std::uint32_t version = 0;
  std::memcpy(&version, bytes.data() + magic.size(), sizeof version);
  if (version > newest_version) {
    throw InputError(concat("has format version ", version, ", newer than the version ", newest_version,
                            " that this warpgauge reads; upgrade warpgauge"));
  }
  constexpr unsigned checksum_flag = 4;
  if (version == 0 || (static_cast<unsigned char>(bytes[container_header_size + 4]) & checksum_flag) == 0) {
    throw InputError("is corrupt: its header is damaged");
  }
  return version;
}

void unpack_records(std::string_view bytes, const std::function<void(std::string_view)>& on_line) {
  const std::string_view frame = bytes.substr(container_header_size);
  std::size_t expanded = 0;
  std::size_t records = 0;
  for_each_line(frame, [&](std::string_view line) {
    if ((expanded += line.size()) > max_expanded_bytes)
      throw InputError("is over the limits: it expands to more than 4 GiB");
    if (++records > max_records) throw InputError("is over the limits: it has more than 4 million records");
  });
  for_each_line(frame, on_line);
}

}  // namespace warpgauge
