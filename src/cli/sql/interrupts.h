#pragma once

#include <csignal>

namespace foxtail::cli {

// While one exists, Ctrl-C does not end the process: it is noted, and it interrupts system calls.
// They may nest. For the main thread.
class InterruptTrap {
 public:
  InterruptTrap();
  InterruptTrap(const InterruptTrap&) = delete;
  InterruptTrap& operator=(const InterruptTrap&) = delete;
  ~InterruptTrap();

 private:
  struct sigaction previous_{};
};

// Whether Ctrl-C has been pressed since the last TakeInterrupt.
[[nodiscard]] bool InterruptPending();
bool TakeInterrupt();

}  // namespace foxtail::cli
