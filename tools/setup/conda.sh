# shellcheck shell=bash
# Finds a conda package manager, or fetches one.

micromamba_release=2.9.0-0
micromamba_sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3

fetch_micromamba() {
  local releases=${FOXTAIL_MICROMAMBA_MIRROR:-https://github.com/mamba-org/micromamba-releases/releases/download}
  local url=$releases/$micromamba_release/micromamba-linux-64 file=$1/micromamba
  say "fetching $url"
  mkdir -p "$1"
  if type -P curl >/dev/null; then
    curl --fail --location --silent --show-error --retry 3 --connect-timeout 30 \
      --output "$file" "$url" || die "could not fetch $url"
  elif type -P wget >/dev/null; then
    wget --no-verbose --tries=4 --timeout=30 -O "$file" "$url" || die "could not fetch $url"
  else
    die "install micromamba, mamba or conda, or else curl or wget to fetch micromamba with"
  fi
  verify_checksum "$file" "$micromamba_sha256"
  chmod +x "$file"
}

# run_conda ARGS: runs the first of micromamba, mamba and conda that is on PATH.
run_conda() (
  local name
  export CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true PIP_ROOT_USER_ACTION=ignore
  for name in micromamba mamba conda; do
    if type -P "$name" >/dev/null; then exec "$name" "$@"; fi
  done
  local fetched=$FOXTAIL_CACHE/micromamba-$micromamba_release
  provide "$fetched" fetch_micromamba
  MAMBA_ROOT_PREFIX=$FOXTAIL_CACHE/mamba exec "$fetched/micromamba" "$@"
)
