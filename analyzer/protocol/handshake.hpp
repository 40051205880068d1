#pragma once

// The launcher and the injected library are separate files, so they can come from different installations. Each sends
// its version in its first message (Hello and Request), and ends the conversation if the other's differs.
//
// For that to work between any two releases, these must never change: the frame's header in channel.cpp, the places of
// Hello, Request and Trouble in `Message`, and the field `protocol`.

#include <string>

#include "capture/problem.hpp"

namespace warpgauge {

// The release, and the revision of its messages.
std::string protocol_version();

// An empty version is that of release 0.1.0, which sent none.
Problem version_mismatch(const std::string& of_collector, const std::string& of_launcher);

}  // namespace warpgauge
