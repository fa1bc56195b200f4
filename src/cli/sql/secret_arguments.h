#pragma once

#include <string>
#include <utility>
#include <vector>

namespace foxtail::cli {

// Keeps the secrets of a command line from other users, who can read any process's arguments. A
// secret is the value of -p or --password, what follows a key such as `password=` to the end of its
// argument, and the user and password before a URL's host.
class SecretArguments {
 public:
  // Overwrites the secrets in `argv`.
  SecretArguments(int argc, char** argv);

  // The arguments as they were, without the program's name.
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }

  // `message`, with each argument that it quotes as other users now see it.
  [[nodiscard]] std::string Redact(std::string message) const;

 private:
  std::vector<std::string> words_;
  std::vector<std::pair<std::string, std::string>> before_and_after_;
};

}  // namespace foxtail::cli
