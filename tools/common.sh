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

# build_preset PRESET [TARGET...]: builds the targets, or all, in build/PRESET/.
build_preset() {
  local preset=$1
  shift
  local tree=$FOXTAIL_ROOT/build/$preset
  local toolchain="$FOXTAIL_ROOT $FOXTAIL_ENV $DUCKDB_ROOT"
  mkdir -p "$tree"
  (
    flock 9
    # CMake's cache holds absolute paths, which go stale when any of these three changes.
    if [[ ! -e $tree/build.ninja || ! -e $tree/.toolchain || $(<"$tree/.toolchain") != "$toolchain" ]]; then
      cmake -S "$FOXTAIL_ROOT" --preset "$preset" --fresh --log-level=WARNING
      printf '%s\n' "$toolchain" >"$tree/.toolchain"
    fi
    cmake --build "$tree" --target "${@:-all}"
  ) 9>"$tree/.lock" >&2
}

# build_dist [TARGET...]: builds the release preset and copies the programs to build/dist/.
build_dist() {
  build_preset release "$@"
  flock "$FOXTAIL_ROOT/build/release/.lock" \
    cmake --install "$FOXTAIL_ROOT/build/release" --prefix "$FOXTAIL_ROOT/build/dist" >/dev/null
}
