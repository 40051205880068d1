#pragma once

#include "analysis/source/access_profile.hpp"

namespace warpgauge {

// "`in` (argument 0)", or "argument 0".
std::string argument_text(const AccessProfile& profile, std::size_t argument);

// "`in` (argument 0) is read with 32 bytes between lanes, and 4 of each 32 are used."
std::string access_sentence(const AccessProfile& profile, const AccessProfile::Access& access);

// The layouts that remove a shared access's conflicts, or "" if none was found.
std::string layout_sentences(const AccessProfile& profile, const AccessProfile::Access& access);

}  // namespace warpgauge
