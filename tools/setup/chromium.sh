# shellcheck shell=bash
# Provides a browser for the console's tests.

# unpack_chromium DIR: leaves the program DIR/chromium, which finds its libraries and a font in DIR.
unpack_chromium() {
  local advice="install it, or name it in FOXTAIL_CHROMIUM"
  command -v apt-get >/dev/null || die "the tests need Chromium: $advice"
  unpack_packages "$1" chromium fonts-liberation
  [[ -x $1/usr/lib/chromium/chromium ]] || die "apt has no Chromium that can be unpacked: $advice"
  cat >"$1/fonts.conf" <<'CONF'
<fontconfig>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
CONF
  cat >"$1/chromium" <<'SCRIPT'
#!/bin/sh
here=$(dirname "$0")
libraries=$here/usr/lib/x86_64-linux-gnu
export LD_LIBRARY_PATH="$libraries:$libraries/pulseaudio:$here/lib/x86_64-linux-gnu"
export FONTCONFIG_FILE="$here/fonts.conf"
exec "$here/usr/lib/chromium/chromium" "$@"
SCRIPT
  chmod +x "$1/chromium"
}

provide_chromium() {
  local folder name
  for name in chromium chromium-browser google-chrome; do
    FOXTAIL_CHROMIUM=${FOXTAIL_CHROMIUM:-$(command -v "$name" || true)}
  done
  if [[ -z $FOXTAIL_CHROMIUM ]]; then
    folder=$FOXTAIL_CACHE/chromium-$(content_key /etc/os-release)
    provide "$folder" unpack_chromium
    FOXTAIL_CHROMIUM=$folder/chromium
  fi
  export FOXTAIL_CHROMIUM
}
