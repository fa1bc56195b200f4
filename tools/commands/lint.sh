# shellcheck shell=bash
provide_hdfs
build_preset release generated_sources
run_tool tools.lint check "$@"
