# shellcheck shell=bash
(($# == 0)) || die "usage: ./dev docs"
build_preset release foxtail
cd "$FOXTAIL_ROOT" || exit
build/release/bin/foxtail settings >build/settings.md
mv build/settings.md docs/settings.md
