#!/bin/bash
# Usage: image.sh SUITE
# Fills the current folder with root/, a minimal Debian; apt/, a repository of the packages that it may want; and
# programs/, some of them unpacked.
set -euo pipefail
suite=$1

# shellcheck disable=SC2016 # apt expands the format.
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
[[ -n $mirror ]] || { echo "apt knows no Debian mirror: run apt-get update." >&2; exit 1; }
debootstrap --variant=minbase --include=systemd,dbus,curl,ca-certificates "$suite" root "$mirror"

apt=(apt-get --yes --no-install-recommends -o "Dir=$PWD/root" -o "Dir::State::status=$PWD/root/var/lib/dpkg/status"
  -o APT::Sandbox::User=root)
rm root/var/cache/apt/archives/*.deb
"${apt[@]}" update
"${apt[@]}" --download-only install iptables iproute2 conntrack nftables containerd containernetworking-plugins docker-registry
mkdir apt programs
mv root/var/cache/apt/archives/*.deb apt/
rm -rf root/var/lib/apt/lists/* root/usr/share/{doc,man,locale}/* root/dev/*

cd apt
for package in *.deb; do
  name=${package//[%+~]/_}
  [[ $name == "$package" ]] || mv "$package" "$name"
  dpkg-deb --field "$name"
  printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$name" "$(stat -c %s "$name")" "$(sha256sum <"$name" | cut -c -64)"
done >Packages
for package in containerd runc containernetworking-plugins docker-registry; do
  dpkg-deb --extract "$package"_*.deb ../programs
done
