#pragma once

#include "base/text.hpp"

namespace warpgauge {

// Returns the command with *** in place of credentials in URLs, and of the value of each option, variable or field
// whose name suggests a token, key, secret or password. The result is for storing and showing, not for running.
Strings mask_secrets(Strings command);

}  // namespace warpgauge
