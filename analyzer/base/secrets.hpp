#pragma once

#include "base/text.hpp"

namespace warpgauge {

// The command with *** in place of credentials in URLs, and of the value of each option, variable or field whose name
// speaks of a token, key, secret or password. It is for storing and showing, and no longer for running.
Strings mask_secrets(Strings command);

}  // namespace warpgauge
