#pragma once

// The .wgcap format; docs/formats.md describes it and its limits.

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "capture/capture.hpp"

namespace warpgauge {

inline constexpr std::uint32_t capture_format_version = 2;

std::string encode_capture(const Capture& capture);

// Throws InputError unless the bytes are a complete, valid capture. Every index in the result is in range.
Capture decode_capture(std::string_view bytes, const std::string& name);

Capture load_capture(const Path& path);
bool is_capture_file(const Path& path);

}  // namespace warpgauge
