#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "engines/embedded/engine_link.h"
#include "engines/engine.h"

namespace foxtail::engines::embedded {

// Passes one statement's usage and plan on to its Call. For one thread at a time.
class Reporter {
 public:
  Reporter(std::shared_ptr<EngineLink> link, std::int64_t statement)
      : link_(std::move(link)), statement_(statement) {}

  // Returns once the reply to the call that was sent on `channel` starts, or the channel breaks.
  // Meanwhile it asks for reports, since none comes from a statement that is cancelled or takes its
  // engine down.
  void AwaitReply(const Channel& channel, Call& call);

  void Note(const wire::Report& report, Call& call);

 private:
  std::shared_ptr<EngineLink> link_;
  std::int64_t statement_;
  std::int32_t plan_number_ = 0;  // Of the last plan noted.
};

}  // namespace foxtail::engines::embedded
