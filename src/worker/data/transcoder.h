#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace foxtail::worker {

// Turns text into UTF-8 with iconv.
class Transcoder {
 public:
  explicit Transcoder(const char* encoding);

  // Moves characters from `input` to `output`, up to any that is invalid or incomplete.
  void Convert(std::string_view& input, std::string& output);

 private:
  std::unique_ptr<void, int (*)(void*)> converter_;
};

}  // namespace foxtail::worker
