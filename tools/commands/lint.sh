# shellcheck shell=bash
build_preset release generated_sources
run_tool tools.lint check "$@"
