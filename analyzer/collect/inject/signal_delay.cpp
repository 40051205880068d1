#include "collect/inject/signal_delay.hpp"

#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <utility>

#include "base/parallel.hpp"
#include "collect/inject/exit_delay.hpp"

namespace warpgauge {
namespace {

enum class State { armed, holding, over };

std::atomic<State> state{State::over};
std::atomic<int> to_resend{0};
std::atomic<pid_t> delaying_process{0};
std::atomic<bool (*)()> thread_blocks_replay{nullptr};
std::atomic<int> forks_under_way{0};  // fork holds all of malloc's locks, which the replay needs
sem_t heap_question;
std::atomic<bool> heap_answered{false};
struct sigaction on_interrupt, on_terminate;

constexpr int step_ms = 10;

// On a thread of its own. malloc_trim takes the lock of each arena in turn, so it returns only if none stays taken.
void answer_heap_questions() {
  while (sem_wait(&heap_question) == 0) {
    malloc_trim(0);
    heap_answered = true;
  }
}

// Whether the code that the signal interrupted holds one of malloc's locks.
bool holds_the_heap() {
  constexpr int most_steps = 100;
  heap_answered = false;
  sem_post(&heap_question);
  for (int step = 0; step < most_steps && !heap_answered; ++step) poll(nullptr, 0, step_ms);
  return !heap_answered;
}

struct sigaction& programs_action(int signal) {
  return signal == SIGINT ? on_interrupt : on_terminate;
}

void forward(int signal, siginfo_t* info, void* context) {
  const struct sigaction& action = programs_action(signal);
  if (action.sa_handler == SIG_DFL) {
    sigaction(signal, &action, nullptr);
    raise(signal);  // it arrives when this handler returns
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

bool cannot_wait() { return forks_under_way > 0 || thread_blocks_replay.load()() || holds_the_heap(); }

void begin_holding() {
  State armed = State::armed;
  state.compare_exchange_strong(armed, State::holding);
}

void wait_while_holding(int most_seconds) {
  for (int ms = 0; ms < 1000 * most_seconds && state == State::holding; ms += step_ms) poll(nullptr, 0, step_ms);
}

// It may be called from a signal handler, or in a child of vfork.
void on_abrupt_exit() {
  if (delaying_process != getpid() || state == State::over || cannot_wait()) return;
  begin_holding();
  wait_while_holding(60);
}

void on_signal(int signal, siginfo_t* info, void* context) {
  const int saved = errno;
  const bool from_terminal = info->si_code == SI_KERNEL;
  // Only a terminal's second signal is surely the user's: `timeout` and others can deliver one request twice.
  const bool held = state == State::armed || (state == State::holding && !from_terminal);
  if (held && delaying_process == getpid() && (from_terminal || info->si_pid != getpid())) {
    const bool must_go_on = cannot_wait();
    if (must_go_on) to_resend = signal;
    begin_holding();
    errno = saved;
    // Nobody would send it again if the delay has ended meanwhile.
    if (must_go_on && (state != State::over || to_resend.exchange(0) == 0)) return;
    wait_while_holding(10);
  }
  errno = saved;
  forward(signal, info, context);
}

}  // namespace

void delay_signals(bool (*blocks_replay)()) {
  if (delaying_process.exchange(getpid()) != 0) return;
  thread_blocks_replay = blocks_replay;
  pthread_atfork([] { ++forks_under_way; }, [] { --forks_under_way; }, nullptr);
  sem_init(&heap_question, 0, 0);
  run_in_background(answer_heap_questions);
  state = State::armed;
  call_before_abrupt_exit(on_abrupt_exit);
  for (const int signal : {SIGINT, SIGTERM}) {
    sigaction(signal, nullptr, &programs_action(signal));
    struct sigaction ours = programs_action(signal);
    if (ours.sa_handler == SIG_IGN || (ours.sa_flags & SA_RESETHAND) != 0) continue;
    ours.sa_sigaction = on_signal;
    ours.sa_flags |= SA_SIGINFO;
    sigaction(signal, &ours, nullptr);
  }
}

void serve_delayed_signal(const std::function<void()>& finish_launches) {
  if (state != State::holding) return;
  finish_launches();
  stop_delaying_signals();
}

void stop_delaying_signals() {
  state = State::over;
  if (const int signal = to_resend.exchange(0)) kill(getpid(), signal);
}

}  // namespace warpgauge
