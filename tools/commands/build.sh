#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=tools/common.sh
source "$FOXTAIL_ROOT/tools/common.sh"

(($# == 0)) || die "usage: ./dev build"
build_dist all
