#pragma once

namespace warpgauge {

// `_exit`, and so Python's `os._exit`, runs no exit handler. From now on, a call of it from the executable or from
// libpython first calls `before`. A statically linked C library, or the system call itself, is not noticed.
void call_before_abrupt_exit(void (*before)());

}  // namespace warpgauge
