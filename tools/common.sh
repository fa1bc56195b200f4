# shellcheck shell=bash
# Helpers for `dev` and the scripts under tools/. Progress goes to stderr, so that stdout belongs
# to the program that a command ends up running.

say() { printf 'dev: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# content_key FILE: a short name for the file's content.
content_key() {
  local sum
  sum=$(sha256sum <"$1")
  printf '%s\n' "${sum:0:12}"
}

# verify_checksum FILE SHA256
verify_checksum() {
  local sum
  sum=$(sha256sum <"$1")
  sum=${sum%% *}
  [[ $sum == "$2" ]] || die "${1##*/} has the wrong checksum: expected $2, got $sum"
}

# provide DIR CMD...: runs `CMD... DIR` to fill DIR, unless an earlier call has finished doing so.
# Concurrent callers wait for the first, and what an interrupted call left behind is discarded.
# DIR is filled in place, not renamed, because a conda environment records its own path.
provide() {
  local dir=$1
  shift
  [[ ! -e $dir/.complete ]] || return 0
  mkdir -p "${dir%/*}"
  (
    if ! flock -n 9; then
      say "waiting for another process to set up $dir"
      flock 9
    fi
    [[ ! -e $dir/.complete ]] || exit 0
    rm -rf "$dir"
    "$@" "$dir" >&2 </dev/null
    touch "$dir/.complete"
  ) 9>"$dir.lock"
}
