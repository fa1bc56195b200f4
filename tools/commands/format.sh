# shellcheck shell=bash
run_tool tools.lint format "$@"
