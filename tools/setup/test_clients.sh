# shellcheck shell=bash
# Fetches what only tests and benchmarks need. Each provide_ function exports where it is.

# run_maven ARGS: trusts the certificates that the system does, as the other package clients do.
run_maven() (
  local store
  for store in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
    if [[ -r $store ]]; then
      export MAVEN_OPTS="-Djavax.net.ssl.trustStore=$store ${MAVEN_OPTS:-}"
      break
    fi
  done
  mvn --batch-mode --quiet "$@"
)

# fetch_jar ARTIFACT FILE SHA256 DIR
fetch_jar() (
  say "fetching $2 into $4"
  mkdir -p "$4"
  cd "$4" || exit
  run_maven org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
    "-Dartifact=$1" "-DoutputDirectory=$4"
  verify_checksum "$4/$2" "$3"
)

# provide_jar VARIABLE NAME ARTIFACT FILE SHA256
provide_jar() {
  local folder=$FOXTAIL_CACHE/$2-${5:0:12}
  provide "$folder" fetch_jar "${@:3}"
  export "$1=$folder/$4"
}

# Hive 2.3's driver comes with Spark.
provide_hive_jdbc() {
  provide_jar FOXTAIL_HIVE4_JDBC_JAR hive-jdbc \
    org.apache.hive:hive-jdbc:4.0.1:jar:standalone hive-jdbc-4.0.1-standalone.jar \
    5d74bb0130aae6a8a2fad9cf5ffa1608974a55f1013464334490f7e06311959e
}

provide_iceberg() {
  provide_jar FOXTAIL_ICEBERG_JAR iceberg \
    org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.11.0 \
    iceberg-spark-runtime-4.1_2.13-1.11.0.jar \
    d6ea6c5d099288daeb7d5a92061bd3d7d8f296492632b42378e5f2f0e3066242
}

provide_hdfs() {
  provide_jar FOXTAIL_HDFS_JAR hdfs \
    org.apache.hadoop:hadoop-client-minicluster:3.4.2 hadoop-client-minicluster-3.4.2.jar \
    ae2406c544825b7734b8aad4f87eff60d9ec422284f0b16c2856032083b63c77
}

provide_comet() {
  provide_jar FOXTAIL_COMET_JAR comet \
    org.apache.datafusion:comet-spark-spark4.1_2.13:1.2.0 comet-spark-spark4.1_2.13-1.2.0.jar \
    5055c43dca9e8cce83c33b1ff25646d1436c94698ca48beb3475bf60843b8d37
}

# fetch_maven_repository POM DIR: builds the POM without its sources, which fetches all that it needs.
fetch_maven_repository() {
  say "fetching the Java SDK's plugins and libraries into $2"
  mkdir -p "$2/empty"
  cp "$1" "$2/empty/pom.xml"
  run_maven --strict-checksums --file "$2/empty/pom.xml" "-Dmaven.repo.local=$2" \
    -Dmaven.install.skip install
  rm -r "$2/empty"
}

# With this, the tests build the Java SDK offline.
provide_sdk_repository() {
  local pom=$FOXTAIL_ROOT/sdk/java/pom.xml
  [[ -e $pom ]] || return 0 # The scratch checkouts of tests/frame have none.
  FOXTAIL_SDK_REPOSITORY=$FOXTAIL_CACHE/sdk-maven-$(content_key "$pom")-${FOXTAIL_ENV##*-}
  export FOXTAIL_SDK_REPOSITORY
  provide "$FOXTAIL_SDK_REPOSITORY" fetch_maven_repository "$pom"
}

# install_apart REQUIREMENT DIR: into a Python environment of its own.
install_apart() {
  say "installing ${1##*/} into $2"
  python -m venv "$2"
  "$2/bin/pip" install --quiet --disable-pip-version-check "$1"
}

provide_dbt() {
  local pins=$FOXTAIL_ROOT/tools/setup/dbt-requirements.txt folder
  folder=$FOXTAIL_CACHE/dbt-$(content_key "$pins")-${FOXTAIL_ENV##*-}
  provide "$folder" install_apart "--requirement=$pins"
  export FOXTAIL_DBT=$folder/bin/dbt
}

provide_spark_tests() {
  provide_jar FOXTAIL_SPARK_TESTS_JAR spark-tests \
    org.apache.spark:spark-sql_2.13:4.1.2:jar:tests spark-sql_2.13-4.1.2-tests.jar \
    fd4bba2f8bc61b87c48bbafac2ff548b2e0b02ceeb8c869a4edb8fe06a51d154
}

provide_tpcds() {
  local folder=$FOXTAIL_CACHE/tpcgen-4.0.0-${FOXTAIL_ENV##*-}
  provide "$folder" install_apart tpcgen-cli==4.0.0
  export FOXTAIL_TPCGEN=$folder/bin/tpcgen-cli
  provide_spark_tests # It has the queries.
}

# unpack_spark VERSION SHA256 DIR: leaves bin/, jars/ and python/ there, from PySpark's source archive.
unpack_spark() {
  local name=pyspark-$1
  say "fetching $name into $3"
  pip download --quiet --disable-pip-version-check --no-deps --dest "$3" "pyspark==$1"
  verify_checksum "$3/$name.tar.gz" "$2"
  tar -xzf "$3/$name.tar.gz" -C "$3" --strip-components=2 "$name/deps/bin" "$name/deps/jars"
  mkdir "$3/python"
  tar -xzf "$3/$name.tar.gz" -C "$3/python" --strip-components=1 "$name/lib" "$name/pyspark"
  rm "$3/$name.tar.gz"
}

# The oldest Spark that the connector runs on, with Scala 2.12.
provide_spark35() {
  local sum=dd6569e547365eadc4f887bf57f153e4d582a68c4b490de475d55b9981664910
  export FOXTAIL_SPARK35_HOME=$FOXTAIL_CACHE/spark35-${sum:0:12}
  provide "$FOXTAIL_SPARK35_HOME" unpack_spark 3.5.1 "$sum"
}
