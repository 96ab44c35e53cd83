#!/usr/bin/env bash
# Installs a .deb into a new Debian root, and uses it there as an ordinary user. Needs root.
# Usage: check_deb.sh DEB FOLDER
set -euo pipefail
deb=$(realpath "${1:?the package}")
debian=$(realpath -m "${2:?a folder for the new root}")
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup.sh
source tools/setup.sh

((EUID == 0)) || die "making a Debian root needs root"
need_debian debootstrap
# shellcheck source=/dev/null
release=$(source /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $release" 'Component: main' | head -n 1)

# Its mounts end with the command.
inside() {
    # shellcheck disable=SC2016
    unshare --mount bash -c 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"' "$debian" "$@"
}
as_user() { inside runuser -u tester -- env -i HOME=/home/tester PATH=/usr/bin LANG=C.UTF-8 "${pip_settings[@]}" bash -ec "cd; $1"; }
expect() {
    local said
    said=$(as_user "$1") || die "\`$1\` failed: $said"
    echo "$said" >&2
    grep -q -e "$2" <<<"$said" || die "\`$1\` did not say \"$2\""
}

say "Making a clean $release in $debian"
[[ ! -e $debian ]] || die "$debian exists already"
debootstrap --variant=minbase --include=ca-certificates "$release" "$debian" "$mirror" >/dev/null
cp "$deb" "$debian/tmp/millrace.deb"
cp /etc/hosts /etc/resolv.conf "$debian/etc"
inside env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /tmp/millrace.deb >/dev/null
inside useradd --create-home tester
pip_settings=()

expect 'millrace demo --device cpu --seconds 3 --screenshot demo.png' 'A picture of the window'
expect 'millrace demo fraud --device cpu --seconds 3' 'A picture of the window'
expect 'millrace doctor' '^NVRTC *not found'
expect 'source /usr/share/bash-completion/completions/millrace; COMP_WORDS=(millrace run --device s); COMP_CWORD=3; _millrace; declare -p COMPREPLY' '"sim"'

say "Installing NVRTC as the doctor says"
inside env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends python3-pip man-db \
    desktop-file-utils libglib2.0-bin shared-mime-info >/dev/null
# pip reaches its index as it does outside.
cp /etc/ssl/certs/ca-certificates.crt "$debian/etc/ssl/certs"
mapfile -t pip_settings < <(env | grep -E '^(PIP_INDEX_URL|PIP_TRUSTED_HOST|https?_proxy)=' || true)
as_user "$(as_user 'millrace doctor' | sed -n 's/^Install *//p')"
expect 'millrace doctor' 'passed on the simulator'
expect 'millrace demo --device sim --seconds 3' 'A picture of the window'

expect 'man millrace | grep -e --group' 'group ID'
as_user 'desktop-file-validate /usr/share/applications/millrace.desktop'
as_user 'echo "{\"millrace\": 1, \"stages\": []}" >ours.json; echo "{\"a\": 1}" >other.json'
expect 'gio info -a standard::content-type ours.json' 'application/x-millrace-pipeline'
expect 'gio info -a standard::content-type other.json' 'application/json'
say "The package works. Its picture is $debian/home/tester/demo.png"
