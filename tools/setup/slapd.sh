# shellcheck shell=bash
# Provides OpenLDAP's server for the tests. conda-forge has only its client.

# unpack_slapd DIR: slapd and the libraries that this machine lacks, as apt would install them. The
# distribution's signature stands in for a pinned checksum, since it withdraws old versions.
unpack_slapd() {
  local apt=$1/apt package
  command -v apt-get >/dev/null || die "the tests need slapd: install OpenLDAP's server"
  say "fetching slapd into $1"
  mkdir -p "$apt/lists/partial" "$apt/cache/archives/partial"
  # With lists of its own and no hooks, apt changes nothing outside the folder and needs no root.
  cat >"$apt/conf" <<CONF
Dir::State::lists "$apt/lists";
Dir::Cache "$apt/cache";
Debug::NoLocking "true";
Acquire::Languages "none";
Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
CONF
  apt-get -qq -c "$apt/conf" update
  apt-get -qq -c "$apt/conf" install --download-only --no-install-recommends slapd
  for package in "$apt"/cache/archives/*.deb; do
    dpkg -x "$package" "$1"
  done
  rm -r "$apt"
}

provide_slapd() {
  local folder
  if ! FOXTAIL_SLAPD=$(PATH=$PATH:/usr/sbin command -v slapd); then
    folder=$FOXTAIL_CACHE/slapd-$(content_key /etc/os-release)
    provide "$folder" unpack_slapd
    FOXTAIL_SLAPD=$folder/usr/sbin/slapd
  fi
  export FOXTAIL_SLAPD
}
