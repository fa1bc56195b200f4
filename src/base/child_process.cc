#include "base/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/error.h"
#include "base/sockets.h"

namespace foxtail {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, where only async-signal-safe calls are allowed. Returns on failure.
// posix_spawn would do, if the oldest glibc that we support let it change the working folder.
void BecomeChild(const Command& command, int output, char** arguments, char** environment) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  setpgid(0, 0);
  if (dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0 ||
      dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0 ||
      chdir(command.working_folder.c_str()) != 0) {
    return;
  }
  if (command.descriptor_3 >= 0 &&
      (dup2(command.descriptor_3, 3) < 0 || fcntl(3, F_SETFD, 0) != 0)) {
    return;
  }
  execve(command.program.c_str(), arguments, environment);
}

std::string DescribeEnding(const siginfo_t& info) {
  if (info.si_code == CLD_EXITED) return fmt::format("exited with status {}", info.si_status);
  return fmt::format("was killed by signal {}{}", info.si_status,
                     info.si_status == SIGKILL ? " (SIGKILL, as when memory runs out)" : "");
}

}  // namespace

ChildProcess::ChildProcess(const Command& command) {
  const FileDescriptor output(
      open(command.output_file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!output) throw Error::FromErrno("Cannot open " + command.output_file.string());
  std::vector<std::string> arguments = command.arguments;
  arguments.insert(arguments.begin(), command.program);
  std::vector<std::string> environment = command.environment;
  std::vector<char*> argv = Pointers(arguments);
  std::vector<char*> envp = Pointers(environment);
  const std::string action = "Cannot run " + command.program.string();

  // The child writes errno here if it cannot exec; otherwise exec closes it.
  auto [report, child_end] = SocketPair();
  pid_ = fork();
  if (pid_ < 0) throw Error::FromErrno(action);
  if (pid_ == 0) {
    const int above_3 = fcntl(child_end.get(), F_DUPFD_CLOEXEC, 4);
    BecomeChild(command, output.get(), argv.data(), envp.data());
    const int failure = errno;
    _exit(write(above_3, &failure, sizeof failure) < 0 ? 126 : 127);
  }
  child_end = {};
  int failure = 0;
  if (TEMP_FAILURE_RETRY(read(report.get(), &failure, sizeof failure)) > 0) {
    AwaitExit(Duration::max());
    errno = failure;
    throw Error::FromErrno(action);
  }
}

std::optional<std::string> ChildProcess::AwaitExit(Duration patience) {
  constexpr Duration kLongestPause{20};
  for (Duration pause{1};; pause = std::min(pause * 2, kLongestPause)) {
    {
      const std::scoped_lock lock(mutex_);
      siginfo_t info{};
      if (!ending_ && waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
        ending_ = "ended";
      } else if (info.si_pid != 0) {
        // Until the child is reaped, its id cannot pass to a stranger.
        kill(-pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
        ending_ = DescribeEnding(info);
      }
      if (ending_ || patience <= Duration::zero()) return ending_;
    }
    std::this_thread::sleep_for(pause);
    patience -= pause;
  }
}

void ChildProcess::Kill() {
  {
    const std::scoped_lock lock(mutex_);
    if (ending_) return;
    kill(-pid_, SIGKILL);
  }
  AwaitExit(Duration::max());
}

}  // namespace foxtail
