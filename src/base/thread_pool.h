#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>

namespace foxtail {

// Runs each task at once, on an idle thread or a new one, so a task that blocks never delays
// another. Callers bound the number of tasks. Idle threads leave after a few seconds. Thread-safe.
class ThreadPool {
 public:
  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // Waits for all tasks, including those that they post.
  ~ThreadPool();

  // If the system refuses another thread, the task waits for a busy one. An exception that
  // escapes a task is logged.
  void Post(std::function<void()> task);

 private:
  void Work();

  std::mutex mutex_;
  std::condition_variable task_posted_;
  std::condition_variable thread_left_;
  std::deque<std::function<void()>> tasks_;
  std::size_t threads_ = 0;
  std::size_t idle_threads_ = 0;
  bool stopping_ = false;
};

}  // namespace foxtail
