#pragma once

// What foxtail-keeper and gateways say to each other, through the folder of one attempt at a job.
// Keepers outlive upgrades, so these never change their meaning.
namespace foxtail::cluster::keeper {

// A symbolic link, which only one can create: the keeper, to kKept, before it starts the job; or a
// gateway, to kRevoked, after which no keeper will.
inline constexpr const char* kStarted = "started";
inline constexpr const char* kKept = "kept";
inline constexpr const char* kRevoked = "revoked";

// A FIFO that the keeper holds open from before it creates kStarted until it ends. A byte written
// to it asks that the job be killed.
inline constexpr const char* kControl = "control";

// Appears whole when the job has ended: "STATUS SIGNAL KILL_WAS_ASKED", as three numbers.
inline constexpr const char* kEnding = "ending";

// The job itself writes this once its application runs: its id and its URL, a line each. One that
// runs under another account finds it there, empty and its own.
inline constexpr const char* kReport = "report";

}  // namespace foxtail::cluster::keeper
