#include "base/child_process.h"

#include <array>

#include "base/error_testing.h"
#include "base/eventually.h"
#include "base/files.h"
#include "base/sockets.h"

namespace foxtail {
namespace {

class ChildProcessTest : public ::testing::Test {
 protected:
  Command Shell(const std::string& script, int descriptor_3 = -1) const {
    return {.program = "/bin/sh",
            .arguments = {"-c", script},
            .environment = {"ONLY=this", "PATH=/usr/bin:/bin"},
            .output_file = folder_.path() / "output",
            .descriptor_3 = descriptor_3};
  }

  std::string Output() const { return ReadTail(folder_.path() / "output", 1000); }

  TemporaryFolder folder_;
};

TEST_F(ChildProcessTest, GetsOnlyItsEnvironmentAndReportsItsStatus) {
  ChildProcess child(Shell("echo $ONLY $HOME; echo oops >&2; exit 7"));
  EXPECT_EQ(child.AwaitExit(Duration::max()), "exited with status 7");
  EXPECT_EQ(Output(), "this\noops\n");
}

TEST_F(ChildProcessTest, AMissingProgramIsAnError) {
  Command command = Shell("");
  command.program = folder_.path() / "absent";
  EXPECT_THAT([&] { ChildProcess child(command); }, FailsWith("absent: No such file"));
}

TEST_F(ChildProcessTest, KillEndsItsChildrenToo) {
  auto [ours, theirs] = SocketPair();
  ChildProcess child(Shell("sleep 600 & echo started; wait", theirs.get()));
  theirs = {};
  ASSERT_TRUE(Eventually([&] { return Output() == "started\n"; }));
  EXPECT_EQ(child.AwaitExit({}), std::nullopt);
  child.Kill();
  EXPECT_THAT(*child.AwaitExit({}), ::testing::HasSubstr("signal 9"));
  // The socket closes only when the last process that inherited it is gone.
  std::array<char, 1> byte{};
  EXPECT_THAT([&] { ReceiveAll(ours.get(), byte, Duration(60'000)); }, FailsWith("closed"));
}

}  // namespace
}  // namespace foxtail
