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

# conda_create FILE PREFIX: uses the first of micromamba, mamba and conda that is on PATH.
conda_create() (
  local file=$1 prefix=$2 manager
  export CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true PIP_ROOT_USER_ACTION=ignore
  if ! manager=$(type -P micromamba || type -P mamba || type -P conda); then
    manager=$FOXTAIL_CACHE/micromamba-$micromamba_release/micromamba
    provide "${manager%/*}" fetch_micromamba
    export MAMBA_ROOT_PREFIX=$FOXTAIL_CACHE/mamba
  elif [[ $manager == */conda ]]; then
    # Recent conda takes `nodefaults` for a channel, which mirrors lack. This has its effect.
    file=$prefix.yml
    sed '/- nodefaults$/d' "$1" >"$file"
    export CONDA_DEFAULT_CHANNELS=conda-forge
  fi
  exec "$manager" env create --prefix "$prefix" --file "$file"
)
