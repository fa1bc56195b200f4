# shellcheck shell=bash
name=${1:-} seconds=${2:-60} tree=$FOXTAIL_ROOT/build/fuzz
[[ $# -le 2 && $seconds =~ ^[1-9][0-9]*$ ]] || die "usage: ./dev fuzz NAME [SECONDS]"

build_preset fuzz generated_sources
if [[ ! -f $tree/seeds/$name ]]; then
  known=("$tree"/seeds/*)
  die "name one of the fuzz targets: ${known[*]##*/}"
fi
build_preset fuzz "$name"

# New inputs go to the first folder, where the next run finds them; the seeds are only read.
corpus=$tree/corpus/$name seeds=$(<"$tree/seeds/$name")
mkdir -p "$corpus"
exec "$tree/bin/$name" -max_total_time="$seconds" -timeout=10 -artifact_prefix="$tree/$name-" \
  "$corpus" ${seeds:+"$seeds"}
