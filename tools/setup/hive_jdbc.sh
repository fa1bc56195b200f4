# shellcheck shell=bash
# Fetches the Hive 4 JDBC driver, for tests and benchmarks. Hive 2.3's comes with Spark.

hive_jdbc_version=4.0.1
hive_jdbc_sha256=5d74bb0130aae6a8a2fad9cf5ffa1608974a55f1013464334490f7e06311959e

hive_jdbc_jar() {
  printf '%s\n' \
    "$FOXTAIL_CACHE/hive-jdbc-${hive_jdbc_sha256:0:12}/hive-jdbc-$hive_jdbc_version-standalone.jar"
}

fetch_hive_jdbc() (
  say "fetching Hive JDBC $hive_jdbc_version into $1"
  mkdir -p "$1"
  cd "$1" || exit
  # Trust the certificates that the system does, as the other package clients do.
  local store
  for store in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
    if [[ -r $store ]]; then
      export MAVEN_OPTS="-Djavax.net.ssl.trustStore=$store ${MAVEN_OPTS:-}"
      break
    fi
  done
  mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
    "-Dartifact=org.apache.hive:hive-jdbc:$hive_jdbc_version:jar:standalone" "-DoutputDirectory=$1"
  verify_checksum "$FOXTAIL_HIVE4_JDBC_JAR" "$hive_jdbc_sha256"
)

provide_hive_jdbc() { provide "${FOXTAIL_HIVE4_JDBC_JAR%/*}" fetch_hive_jdbc; }
