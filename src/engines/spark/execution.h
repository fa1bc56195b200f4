#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "engines/engine.h"
#include "engines/spark/link.h"
#include "engines/spark/notes.h"

namespace google::protobuf {
class UnknownFieldSet;
}  // namespace google::protobuf

namespace foxtail::engines::spark {

// Spark Connect's name for a session.
struct SessionKey {
  std::string user;
  std::string id;
};

// One of our commands, running in an engine; destroying it cancels the command and its jobs.
// For one thread at a time. Failures throw Error.
class Execution {
 public:
  // `command` is JSON. From here on, `call` is told of its progress, usage and plan. Spark does not
  // say whether an interrupted write had committed, so `interrupt` makes it throw kUnavailable.
  Execution(std::shared_ptr<Link> link, const SessionKey& session, const std::string& command,
            Call& call, std::stop_token interrupt = {});

  // The next batch, which may be empty, or null at the end. The engine sends at least one for SQL.
  [[nodiscard]] BatchPtr NextBatch(Call& call);
  // Reads to the end, and returns the JSON that the engine has answered with, if any.
  std::string Finish(Call& call);

  // Whether the batch just given is known to be the last.
  [[nodiscard]] bool at_last_batch() const { return at_last_batch_; }

 private:
  struct SharedProgress {
    std::mutex mutex;
    std::optional<Progress> latest;
  };

  [[nodiscard]] std::optional<std::string> Read(const std::stop_token& stop);
  [[nodiscard]] std::optional<std::string> ReadOrExplain(Call& call);
  void TakeNotes(const google::protobuf::UnknownFieldSet& fields, Call& call);
  void NoteProgress(const Progress& progress, Call& call);

  std::shared_ptr<Link> link_;
  std::stop_token interrupt_;
  std::unique_ptr<protocols::GrpcCall> stream_;
  std::shared_ptr<SharedProgress> progress_ = std::make_shared<SharedProgress>();
  std::string answer_;
  Report report_;  // The latest.
  bool at_last_batch_ = false;
  bool complete_ = false;
  bool ended_ = false;
};

}  // namespace foxtail::engines::spark
