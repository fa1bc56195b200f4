#pragma once

#include <cstdint>
#include <memory>
#include <string>

struct editline;
struct history;

namespace foxtail::cli {

// Reads lines from the terminal with libedit. For the main thread.
class LineEditor {
 public:
  struct Input {
    enum class Kind : std::uint8_t { kLine, kInterrupt, kEnd };
    Kind kind;
    std::string line;  // With its line feed.
  };

  explicit LineEditor(int history_size);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor() = default;

  [[nodiscard]] Input Read(std::string prompt);
  // Offers `entry` to the arrow keys and to Ctrl-R.
  void Remember(const std::string& entry);

 private:
  static LineEditor& Of(editline* editor);
  static char* Prompt(editline* editor);
  static unsigned char AbandonLine(editline* editor, int key);

  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
  std::string prompt_;
  bool abandoned_ = false;
};

}  // namespace foxtail::cli
