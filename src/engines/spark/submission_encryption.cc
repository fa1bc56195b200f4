// What TLS in the gateway asks of the Sparks that it starts.

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "base/tls/certificates.h"
#include "engines/spark/submission.h"

namespace foxtail::engines::spark {

bool Submission::IsOn(const std::string& key) const {
  return EqualsIgnoreCase(Trim(Get(key)), "true");
}

bool Submission::is_one_process() const {
  return runs_locally() && !Get("spark.master").starts_with("local-cluster");
}

void Submission::CheckEncryption() const {
  if (!encrypted_ || is_one_process()) return;
  const bool encrypts = IsOn("spark.network.crypto.enabled") || IsOn("spark.ssl.rpc.enabled");
  if (!IsOn("spark.authenticate") || !encrypts) {
    throw Error(ErrorKind::kDenied,
                fmt::format("TLS is on, but Spark's own traffic on {} would be in the clear. Set "
                            "spark.authenticate and spark.network.crypto.enabled (or "
                            "spark.ssl.rpc.enabled) to true, here and in the cluster",
                            Printable(Get("spark.master"))));
  }
  if (!has_local_driver() && !StandaloneMasters().empty()) {
    throw Error(ErrorKind::kDenied,
                "TLS is on, and a standalone master's REST server, which cluster mode needs, has "
                "no TLS. Use spark.submit.deployMode=client");
  }
}

void Submission::Encrypt(const std::filesystem::path& scratch) {
  if (is_one_process()) {
    Set("spark.authenticate", "true");  // Spark makes the secret.
    if (!IsOn("spark.ssl.rpc.enabled")) Set("spark.network.crypto.enabled", "true");
    // The cipher stays AES-CTR: with GCM, Spark 4.1.2 hangs while it fetches our jars.
    SetDefault("spark.network.crypto.authEngineVersion", "2");
  }
  Set("spark.network.crypto.saslFallback", "false");
  if (!IsOn(Get("spark.ssl.ui.enabled").empty() ? "spark.ssl.enabled" : "spark.ssl.ui.enabled")) {
    Set("spark.ui.enabled", "false");
  }
  if (metastore_certificate_.empty()) return;
  constexpr const char* kPassword = "public";  // Hive wants one. The file holds no secret.
  const std::filesystem::path file = scratch / "metastore.p12";
  WriteFileAtomically(file, tls::JavaTrustStore(metastore_certificate_, kPassword));
  Set("spark.hadoop.hive.metastore.use.SSL", "true");
  Set("spark.hadoop.hive.metastore.truststore.path", file);
  Set("spark.hadoop.hive.metastore.truststore.password", kPassword);
}

}  // namespace foxtail::engines::spark
