# shellcheck shell=bash
(($# == 0)) || die "usage: ./dev build"
build_dist all
