# shellcheck shell=bash
build_programs
exec "$FOXTAIL_ROOT/build/dist/bin/foxtail" serve "$@"
