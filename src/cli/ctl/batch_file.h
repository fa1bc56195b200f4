#pragma once

#include <map>
#include <string>
#include <vector>

namespace foxtail::cli {

// A batch as kyuubi-ctl's YAML describes it. Scalars are text, as they were typed, but for the
// booleans among the configs.
struct BatchFile {
  std::string host_url;
  std::string auth_schema;
  std::string spnego_host;
  std::string username;

  std::string type;
  std::string name;
  std::string resource;
  std::string class_name;
  std::vector<std::string> args;
  std::map<std::string, std::string> configs;

  std::vector<std::string> warnings;

  // Takes the encodings that a Script does. Throws an Error that names `file` and the line.
  [[nodiscard]] static BatchFile Parse(const std::string& file, std::string bytes);
};

}  // namespace foxtail::cli
