#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace foxtail::cli {

// The line's text, which fits in `width` columns. Without a `fraction` there is no bar.
[[nodiscard]] std::string ProgressText(std::string_view activity, std::optional<double> fraction,
                                       std::chrono::duration<double> elapsed, std::size_t width);

// One line on standard error that is redrawn in place, if that is a terminal. Quick statements
// show none.
class ProgressLine {
 public:
  explicit ProgressLine(bool wanted);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { Erase(); }

  void Show(std::string_view activity, std::optional<double> fraction = std::nullopt);
  // Call this before anything else is written to the terminal.
  void Erase();
  // Erases the line, and shows it no more.
  void Disable();

  [[nodiscard]] std::chrono::duration<double> elapsed() const;

 private:
  using Time = std::chrono::steady_clock::time_point;

  bool enabled_;
  bool visible_ = false;
  Time start_;
  Time next_draw_;
};

}  // namespace foxtail::cli
