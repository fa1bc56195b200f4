#pragma once

#include <memory>

#include "batches/claims.h"
#include "batches/job_commands.h"
#include "batches/queue.h"
#include "batches/uploads.h"

namespace foxtail::batches {

// Starts the application of a batch that this gateway has claimed. Thread-safe.
struct Submitter {
  const Configuration& configuration;
  const gateway::Admission& admission;
  security::Authority& authority;
  metadata::Membership& membership;
  Queue& queue;
  Claims& claims;
  Uploads& uploads;
  JobCommands& commands;
  cluster::Site& site;

  // A job that cannot be started gives an application that has failed. Null means that nothing was
  // started, because the database is away, or the batch is cancelled or another's: its record says
  // what is to be done. Never throws.
  [[nodiscard]] std::unique_ptr<cluster::Application> Submit(Batch& batch) const;

 private:
  [[nodiscard]] std::unique_ptr<cluster::Application> Start(
      Batch& batch, const std::filesystem::path& attempt) const;
};

}  // namespace foxtail::batches
