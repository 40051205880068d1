#pragma once

// The capture's outer layer: a versioned header and a compressed, checksummed stream of lines.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace warpgauge {

inline constexpr std::size_t container_header_size = 20;

// One checksummed zstd frame. Throws InputError.
std::string compress_frame(std::string_view bytes, int level);

bool has_container_magic(std::string_view bytes);
std::string pack_records(std::string_view lines, std::uint32_t version);

// Checks the header and returns the format version. This function and `unpack_records` throw InputError with a message
// such as "is truncated", to which the caller prepends the file's name.
std::uint32_t container_version(std::string_view bytes, std::uint32_t newest_version);
// Call `container_version` first. Checks the whole stream against its checksum and the size limits, and only then
// passes each line to `on_line`.
void unpack_records(std::string_view bytes, const std::function<void(std::string_view)>& on_line);

}  // namespace warpgauge
