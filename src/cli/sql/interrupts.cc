#include "cli/sql/interrupts.h"

#include <atomic>

namespace foxtail::cli {
namespace {

std::atomic<bool> pending{false};

void NoteInterrupt(int /*signal*/) { pending = true; }

}  // namespace

InterruptTrap::InterruptTrap() {
  sigaction(SIGINT, nullptr, &previous_);
  // A shell starts background jobs that way, to shield them from the terminal's Ctrl-C.
  if (previous_.sa_handler == SIG_IGN) return;
  struct sigaction action{};
  action.sa_handler = NoteInterrupt;
  sigaction(SIGINT, &action, nullptr);
}

InterruptTrap::~InterruptTrap() { sigaction(SIGINT, &previous_, nullptr); }

bool InterruptPending() { return pending; }
bool TakeInterrupt() { return pending.exchange(false); }

}  // namespace foxtail::cli
