#include "base/periodic.h"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/log.h"

namespace foxtail {

Periodic::Periodic(Duration interval, std::function<void()> task)
    : thread_([interval, task = std::move(task)](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        while (!stopped.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
          try {
            task();
          } catch (const std::exception& error) {
            LogError("A periodic task failed: {}", error.what());
          }
        }
      }) {}

}  // namespace foxtail
