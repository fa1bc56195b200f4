#include "cli/sql/progress_line.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "cli/sql/output.h"

namespace foxtail::cli {
namespace {

constexpr std::chrono::milliseconds kFirstDraw{300};
constexpr std::chrono::milliseconds kRedraw{90};
constexpr std::size_t kBarWidth = 24;

bool CanRedraw() {
  const char* terminal = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): one thread.
  return isatty(STDERR_FILENO) != 0 && terminal != nullptr && std::string_view(terminal) != "dumb";
}

std::size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string ProgressText(std::string_view activity, std::optional<double> fraction,
                         std::chrono::duration<double> elapsed, std::size_t width) {
  std::string text = fmt::format("{}  {:.1f} s", activity, elapsed.count());
  if (fraction && *fraction >= 0) {
    const double done = std::min(*fraction, 1.0);
    const std::string bar(static_cast<std::size_t>(done * kBarWidth), '#');
    text += fmt::format("  {:3}% [{:<{}}]", static_cast<int>(done * 100), bar, kBarWidth);
  }
  return text.substr(0, width);
}

ProgressLine::ProgressLine(bool wanted)
    : enabled_(wanted && CanRedraw()),
      start_(std::chrono::steady_clock::now()),
      next_draw_(start_ + kFirstDraw) {}

void ProgressLine::Show(std::string_view activity, std::optional<double> fraction) {
  const Time now = std::chrono::steady_clock::now();
  if (!enabled_ || now < next_draw_) return;
  next_draw_ = now + kRedraw;
  visible_ = true;
  // A line that filled the last column would wrap, and could not be erased.
  TellRaw('\r' + ProgressText(activity, fraction, elapsed(), TerminalWidth() - 1) + "\x1b[K");
}

void ProgressLine::Erase() {
  if (visible_) TellRaw("\r\x1b[K");
  visible_ = false;
}

void ProgressLine::Disable() {
  Erase();
  enabled_ = false;
}

std::chrono::duration<double> ProgressLine::elapsed() const {
  return std::chrono::steady_clock::now() - start_;
}

}  // namespace foxtail::cli
