#pragma once

// The capture's outer layer: a versioned header and a compressed, checksummed stream of lines.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace warpgauge {

inline constexpr std::size_t container_header_size = 20;

bool has_container_magic(std::string_view bytes);
std::string pack_records(std::string_view lines, std::uint32_t version);

// These two throw InputError with a sentence that lacks its subject, the file's name.
// Checks the header, and gives its format version.
std::uint32_t container_version(std::string_view bytes, std::uint32_t newest_version);
// After that. Checks the whole stream against its checksum and the limits before the first line is passed on.
void unpack_records(std::string_view bytes, const std::function<void(std::string_view)>& on_line);

}  // namespace warpgauge
