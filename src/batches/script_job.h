#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace foxtail::batches {

// What `foxtail run-script FILE` reads from FILE, to run a SQL batch on an embedded engine of its
// own. Both ends come from one build.
struct ScriptJob {
  std::string id;
  std::string login;
  std::string user;
  std::string address;
  std::string script;
  std::map<std::string, std::string> defaults;  // The administrator's, for this user.
  std::map<std::string, std::string> settings;  // The client's.
  std::string data_folder;
  std::string spark_folder;
  std::string warehouse_folder;
  std::string catalog;
  std::string catalog_password;
  std::string store_address;
  std::string store_token;
  std::string store_trusted;
  std::string conf_folder;
  std::string logs_folder;          // Where the audit log is, if there is one.
  std::vector<std::string> groups;  // The user's, if there are access rules.
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ScriptJob, id, login, user, address, script, defaults, settings,
                                   data_folder, spark_folder, warehouse_folder, catalog,
                                   catalog_password, store_address, store_token, store_trusted,
                                   conf_folder, logs_folder, groups)

}  // namespace foxtail::batches
