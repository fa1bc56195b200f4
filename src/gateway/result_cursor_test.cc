#include "gateway/result_cursor.h"

#include <arrow/array.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <rapidcheck.h>

#include <numeric>

#include "base/error_testing.h"
#include "base/files.h"
#include "engines/fake_engine.h"
#include "gateway/operation.h"

namespace foxtail::gateway {
namespace {

using Numbers = std::vector<std::int64_t>;
using enum Orientation;

constexpr std::int64_t kPlenty = std::int64_t{1} << 30;

Numbers Range(std::int64_t begin, std::int64_t end) {
  Numbers numbers(static_cast<std::size_t>(end - begin));
  std::iota(numbers.begin(), numbers.end(), begin);
  return numbers;
}

class ResultCursorTest : public ::testing::Test {
 protected:
  void Open(std::int64_t rows, std::int64_t batch_rows,
            const CursorLimits& limits = {.rewind_bytes = kPlenty}) {
    cursor_.emplace(engines::Result{.schema = engines::CountingStream::Schema(),
                                    .rest = std::make_unique<engines::CountingStream>(world_, rows,
                                                                                      batch_rows)},
                    limits, clock_, space_, call_);
  }

  Numbers Fetch(Orientation orientation, std::int64_t max_rows) {
    Numbers numbers;
    for (const BatchPtr& batch : cursor_->Fetch(orientation, max_rows, call_).batches) {
      for (const auto number : static_cast<const arrow::Int64Array&>(*batch->column(0))) {
        numbers.push_back(*number);
      }
    }
    return numbers;
  }

  void ExpectForwardOnly(const std::string& why) {
    for (std::int64_t row = 0; row < 600'000; row += 50'000) {
      ASSERT_EQ(Fetch(kNext, 50'000), Range(row, row + 50'000));
      if (row == 500'000) {
        EXPECT_THAT([&] { Fetch(kFirst, 1); }, FailsWith(why));
      }
    }
    EXPECT_EQ(Fetch(kNext, 1), Numbers());
    EXPECT_EQ(space_.used_bytes, 0);
  }

  ManualClock clock_;
  engines::FakeWorld world_;
  TemporaryFolder folder_;
  SpoolSpace space_{.folder = folder_.path(), .max_bytes = kPlenty};
  Operation call_{{}, clock_, space_};
  std::optional<ResultCursor> cursor_;
};

TEST_F(ResultCursorTest, AnyScrollingGivesTheRowsOfAnArray) {
  EXPECT_TRUE(rc::check([&] {
    const auto within = [](std::int64_t low, std::int64_t high) {
      return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high));
    };
    // One result in ten outgrows the window.
    const std::int64_t scale = within(0, 10) == 0 ? 3000 : 1;
    const std::int64_t rows = within(0, 100) * scale;
    Open(rows, within(1, 20) * scale);
    std::int64_t begin = 0;
    std::int64_t end = 0;
    for (int step = 0; step < 20; ++step) {
      const Orientation orientation = *rc::gen::element(kNext, kNext, kNext, kNext, kPrior, kFirst);
      const std::int64_t size = within(1, 40) * scale;
      begin = orientation == kNext    ? end
              : orientation == kPrior ? std::max<std::int64_t>(0, begin - size)
                                      : 0;
      end = std::min(begin + size, rows);
      RC_ASSERT(Fetch(orientation, size) == Range(begin, end));
    }
  }));
}

TEST_F(ResultCursorTest, MemoryStaysFlatAndTheSpoolLeavesNothing) {
  Open(1'000'000, 20'000);
  while (!Fetch(kNext, 15'000).empty()) {
    ASSERT_LT(arrow::default_memory_pool()->bytes_allocated(), 2 * ResultCursor::kWindowBytes);
  }
  EXPECT_GT(space_.used_bytes, 6'000'000);
  EXPECT_EQ(Fetch(kFirst, 30'000), Range(0, 30'000));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
  cursor_.reset();
  EXPECT_EQ(space_.used_bytes, 0);
}

TEST_F(ResultCursorTest, PastItsOwnLimitAResultStreamsOn) {
  Open(600'000, 20'000, {.rewind_bytes = 500'000});
  ExpectForwardOnly("foxtail.operation.result.rewind.limit");
}

TEST_F(ResultCursorTest, PastTheSharedLimitAResultStreamsOn) {
  space_.max_bytes = 500'000;
  Open(600'000, 20'000);
  ExpectForwardOnly("foxtail.server.limit.rewind.total");
}

TEST_F(ResultCursorTest, WithoutADiskAResultStreamsOn) {
  space_.folder /= "absent";
  Open(600'000, 20'000);
  ExpectForwardOnly("No such file or directory");
}

TEST_F(ResultCursorTest, ARowLimitEndsTheQueryAndWarnsOnlyIfItCuts) {
  Open(25, 10, {.max_rows = 25});
  EXPECT_EQ(Fetch(kNext, 100), Range(0, 25));
  EXPECT_EQ(call_.log().Fetch(kNext, 10).rows, 0);
  Open(1000, 10, {.max_rows = 25});
  EXPECT_EQ(Fetch(kNext, 100), Range(0, 25));
  EXPECT_EQ(call_.log().Fetch(kNext, 10).rows, 1);
  EXPECT_EQ(world_.open_streams, 0);
}

}  // namespace
}  // namespace foxtail::gateway
