#include "monitoring/process.h"

#include <sys/resource.h>

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "monitoring/families.h"

namespace foxtail::monitoring {
namespace {

namespace fs = std::filesystem;

void AddStatus(prometheus::Registry& registry) {
  std::ifstream status("/proc/self/status");
  for (std::string name; status >> name;
       status.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    std::int64_t value = 0;
    if (name == "VmRSS:" && status >> value) {
      AddGauge(registry, "process_resident_memory_bytes", "Memory in use, without engines'.",
               value * 1024);
    } else if (name == "Threads:" && status >> value) {
      AddGauge(registry, "process_threads", "Threads.", value);
    }
  }
}

void AddDescriptors(prometheus::Registry& registry) {
  std::error_code failure;
  std::int64_t open = -1;  // Listing them takes one.
  for (fs::directory_iterator each("/proc/self/fd", failure);
       !failure && each != fs::directory_iterator(); each.increment(failure)) {
    ++open;
  }
  if (!failure) AddGauge(registry, "process_open_fds", "Open files and sockets.", open);
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    AddGauge(registry, "process_max_fds", "The limit on open files and sockets.", limit.rlim_cur);
  }
}

}  // namespace

void AddProcessMetrics(std::chrono::system_clock::time_point started,
                       prometheus::Registry& registry) {
  AddGauge(registry, "process_start_time_seconds", "When the gateway started, since 1970.",
           std::chrono::duration<double>(started.time_since_epoch()).count());
  AddCounters(registry, "process_cpu_seconds_total", "Processor time, without engines'.")
      .Add({})
      .Increment(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  AddStatus(registry);
  AddDescriptors(registry);
}

}  // namespace foxtail::monitoring
