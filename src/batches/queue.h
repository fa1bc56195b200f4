#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "batches/batch.h"
#include "batches/load.h"

namespace foxtail::batches {

// An empty or zero member matches every batch.
struct Filter {
  std::string owner;  // As Batch::BelongsTo().
  std::string type;
  std::string state;
  std::string user;
  std::string name;
  std::int64_t created_from = 0;
  std::int64_t ended_by = 0;
  bool only_held = false;
};

struct Paging {
  std::int64_t from = 0;
  std::int64_t size = 0;
  bool newest_first = false;
};

// The batches of all gateways, as their clients see them. Thread-safe. Calls block on the database,
// and throw as it does.
class Queue {
 public:
  struct Added {
    Batch batch;
    bool duplicate = false;  // `batch` is the earlier one with that id.
  };

  // At most `limit` batches may wait.
  Queue(metadata::Database& database, const Clock& clock, std::int64_t limit)
      : database_(database), clock_(clock), limit_(limit) {}

  // Returns once it is durable. Concurrent calls share a commit. `batch` has the members before
  // `stage`, and `instance`.
  [[nodiscard]] Added Add(const Batch& batch, const std::string& stored_request);

  [[nodiscard]] std::optional<Batch> Find(const std::string& id);
  [[nodiscard]] std::vector<Batch> List(const Filter& filter, const Paging& paging);
  [[nodiscard]] std::int64_t Count(const Filter& filter);
  [[nodiscard]] Backlog MeasureBacklog();
  [[nodiscard]] std::string StoredRequest(const Batch& batch);

  // One in the queue ends at once; for a held one, that is up to its holder. Returns it as it is
  // then, or none if it had ended before.
  std::optional<Batch> Cancel(const std::string& id);

 private:
  struct Arrival {
    const Batch& batch;
    const std::string& stored_request;
    std::optional<Added> added;
    std::exception_ptr failure;
    bool done = false;
  };

  void Commit(std::vector<Arrival*> group);
  [[nodiscard]] bool HasRoom();
  void Insert(Arrival& arrival);
  [[nodiscard]] std::string Conditions(const Filter& filter, std::vector<metadata::Value>& values);

  metadata::Database& database_;
  const Clock& clock_;
  const std::int64_t limit_;

  std::mutex mutex_;
  std::condition_variable committed_;
  std::vector<Arrival*> arrivals_;
  bool committing_ = false;

  // For the thread that is committing.
  std::int64_t waiting_ = 0;
  std::optional<TimePoint> counted_at_;
};

}  // namespace foxtail::batches
