# shellcheck shell=bash
# Kyuubi's JDBC driver, for the tests of signing in with a keytab. Needs test_clients.sh.

provide_kyuubi_jdbc() {
  provide_jar FOXTAIL_KYUUBI_JDBC_JAR kyuubi-jdbc \
    org.apache.kyuubi:kyuubi-hive-jdbc-shaded:1.13.0 kyuubi-hive-jdbc-shaded-1.13.0.jar \
    9a41fcb10709381e811b186802ea317f2b7e2f1ebf4ff2d4e26a7ca9b5239021
}
