# shellcheck shell=bash
# Provides OpenLDAP's server for the tests. conda-forge has only its client.

# unpack_slapd DIR
unpack_slapd() {
  command -v apt-get >/dev/null || die "the tests need slapd: install OpenLDAP's server"
  unpack_packages "$1" slapd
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
