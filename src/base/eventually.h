#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace foxtail {

// For tests: waits for what another thread is about to do. False if it never does.
[[nodiscard]] inline bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace foxtail
