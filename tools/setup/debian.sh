# shellcheck shell=bash
# Unpacks Debian's packages into the cache, for test tools that conda-forge does not have.

# unpack_packages DIR PACKAGE...: the packages and what they need that this machine lacks, as apt
# would install them. The distribution's signature stands in for a pinned checksum, since it
# withdraws old versions.
unpack_packages() {
  local apt=$1/apt package
  say "fetching $2 into $1"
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
  apt-get -qq -c "$apt/conf" install --download-only --reinstall --no-install-recommends "${@:2}"
  for package in "$apt"/cache/archives/*.deb; do
    dpkg -x "$package" "$1"
  done
  rm -r "$apt"
}
