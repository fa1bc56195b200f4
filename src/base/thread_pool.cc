#include "base/thread_pool.h"

#include <chrono>
#include <system_error>
#include <thread>
#include <utility>

#include "base/log.h"

namespace foxtail {

ThreadPool::~ThreadPool() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  task_posted_.notify_all();
  thread_left_.wait(lock, [this] { return threads_ == 0; });
}

void ThreadPool::Post(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  if (tasks_.size() <= idle_threads_) {
    lock.unlock();
    task_posted_.notify_one();
    return;
  }
  try {
    std::thread([this] { Work(); }).detach();
    ++threads_;
  } catch (const std::system_error& error) {
    LogWarning("Cannot start a thread beside the {} running: {}", threads_, error.what());
  }
}

void ThreadPool::Work() {
  constexpr std::chrono::seconds kIdleLifetime{5};
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_threads_;
    task_posted_.wait_for(lock, kIdleLifetime, [this] { return stopping_ || !tasks_.empty(); });
    --idle_threads_;
    if (tasks_.empty()) break;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    try {
      task();
    } catch (const std::exception& error) {
      LogError("A background task failed: {}", error.what());
    }
    task = nullptr;  // What it owns may post tasks as it dies.
    lock.lock();
  }
  --threads_;
  thread_left_.notify_all();
}

}  // namespace foxtail
