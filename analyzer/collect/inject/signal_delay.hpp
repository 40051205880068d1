#pragma once

#include <functional>

namespace warpgauge {

// Ctrl-C and SIGTERM would lose the deferred launches, so the first of them reaches the program only once those are
// done. The thread that it interrupts waits in the handler meanwhile, for 10 s at most, unless the replay needs
// a lock that it holds: then it goes on, and the signal is sent again. A second Ctrl-C is not held, nor a signal that
// the program sends itself, and a handler that the program installs later replaces ours. A thread that calls `_exit`
// waits in the same way, for a minute at most.
//
// `blocks_replay` says whether the calling thread is in a call that replays would have to wait for.
void delay_signals(bool (*blocks_replay)());

// From a thread of ours: if a signal is being held, calls `finish_launches` and lets it through.
void serve_delayed_signal(const std::function<void()>& finish_launches);

// From now on, nothing is held.
void stop_delaying_signals();

}  // namespace warpgauge
