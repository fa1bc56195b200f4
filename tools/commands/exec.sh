# shellcheck shell=bash
(($# > 0)) || die "usage: ./dev exec CMD [ARGS]"
exec -- "$@"
