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

constexpr std::size_t max_line_bytes = std::size_t{32} << 20U;
constexpr std::size_t max_line_values = 3000000;
constexpr int max_depth = 16;
constexpr int max_window_log = 24;

// Reading costs memory and time by the number of values more than by bytes, so both are weighed.
constexpr std::size_t weight_of_value = 8;
constexpr std::size_t weight_of_line = 256;
constexpr std::size_t weight_of_launch = 24576;  // its analysis
constexpr std::size_t free_weight = std::size_t{96} << 20U;
constexpr std::size_t weight_per_file_byte = 100;

std::size_t weight_limit(std::size_t file_bytes) { return free_weight + weight_per_file_byte * file_bytes; }

std::size_t weigh(std::string_view line) {
  std::size_t values = 0;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quoted) {
      if (c == '\\') ++at;
      quoted = c != '"';
    } else if (c == '"' || c == ',') {
      quoted = c == '"';
      values += quoted ? 2 : 1;
    } else if (c == '[' || c == '{') {
      values += 3;
      if (++depth > max_depth) throw InputError("is corrupt: a record is nested too deeply");
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  if (values > max_line_values) throw InputError("is over the limits: a record has too many values");
  return (line.starts_with("launch ") ? weight_of_launch : weight_of_line) + line.size() + values * weight_of_value;
}

void for_each_line(std::string_view frame, const std::function<void(std::string_view)>& on_line) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, max_window_log);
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
    if (pending.size() > max_line_bytes) throw InputError("is over the limits: a record is larger than 32 MiB");
  }
  if (!pending.empty() || input.pos != input.size) throw InputError("is corrupt: it has data after its last record");
}

std::string compress(std::string_view lines, int level) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(lines.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), lines.data(), lines.size());
  if (ZSTD_isError(size) != 0) throw InputError(concat("cannot compress the capture: ", ZSTD_getErrorName(size)));
  frame.resize(size);
  return frame;
}

}  // namespace

bool has_container_magic(std::string_view bytes) { return bytes.starts_with(magic); }

std::string pack_records(std::string_view lines, std::uint32_t version) {
  constexpr int usual_level = 6;
  constexpr int weakest_level = -100000;
  std::size_t weight = 0;
  for (std::size_t start = 0, end = 0; (end = lines.find('\n', start)) != std::string_view::npos; start = end + 1) {
    weight += weigh(lines.substr(start, end - start));
  }
  std::string frame = compress(lines, usual_level);
  // A long run of like launches can compress as well as a bomb does, and must still open.
  if (weight > weight_limit(frame.size())) frame = compress(lines, weakest_level);
  return concat(magic, std::string_view(reinterpret_cast<const char*>(&version), sizeof version), frame);
}

void unpack_records(std::string_view bytes, std::uint32_t newest_version,
                    const std::function<void(std::string_view)>& on_line) {
  if (bytes.empty()) throw InputError("is empty");
  if (!has_container_magic(bytes) && !magic.starts_with(bytes)) throw InputError("is not a warpgauge capture");
  if (bytes.size() < container_header_size + 5) throw InputError("is truncated");
  std::uint32_t version = 0;
  std::memcpy(&version, bytes.data() + magic.size(), sizeof version);
  if (version > newest_version) {
    throw InputError(concat("has format version ", version, ", newer than the version ", newest_version,
                            " that this warpgauge reads; upgrade warpgauge"));
  }
  const std::string_view frame = bytes.substr(container_header_size);
  constexpr unsigned checksum_flag = 4;
  if (version == 0 || (static_cast<unsigned char>(frame[4]) & checksum_flag) == 0) {
    throw InputError("is corrupt: its header is damaged");
  }
  std::size_t weight = 0;
  for_each_line(frame, [&](std::string_view line) {
    weight += weigh(line);
    if (weight > weight_limit(frame.size())) throw InputError("is over the limits: it expands too far for its size");
  });
  for_each_line(frame, on_line);
}

}  // namespace warpgauge
