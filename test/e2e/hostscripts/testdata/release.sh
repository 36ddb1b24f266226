#!/bin/bash
# Usage: release.sh PROGRAMS KUBERNETES_VERSION ARCHITECTURE
# Lays real programs out in the current folder as their projects publish them, each project with its own style of
# checksum file. The versions in the names are the scripts' defaults, whatever Debian's programs say.
set -euo pipefail
programs=$1 version=$2 arch=$3
pack() { tar --create --use-compress-program='gzip -1' --file "$@"; }
enter() { mkdir -p "$top/$1" && cd "$top/$1"; }
top=$PWD

enter "dl.k8s.io/release/$version/bin/linux/$arch"
for program in kubeadm kubelet kubectl; do
  ln -s "$(command -v "$program")" "$program"
  sha256sum <"$program" | head -c 64 >"$program.sha256"
done

enter github.com/containerd/containerd/releases/download/v2.3.5
pack "containerd-2.3.5-linux-$arch.tar.gz" -C "$programs/usr" bin/{containerd,containerd-shim-runc-v2,ctr}
sha256sum containerd-* >"containerd-2.3.5-linux-$arch.tar.gz.sha256sum"

enter github.com/opencontainers/runc/releases/download/v1.5.2
cp --dereference "$programs/usr/sbin/runc" "runc.$arch"
echo another >runc.386
{ printf -- '-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA512\n\n' && sha256sum runc.386 "runc.$arch"; } >runc.sha256sum

enter github.com/containernetworking/plugins/releases/download/v1.9.1
pack "cni-plugins-linux-$arch-v1.9.1.tgz" -C "$programs/usr/lib/cni" ./{bridge,host-local,loopback,portmap}
sha256sum cni-* >"cni-plugins-linux-$arch-v1.9.1.tgz.sha256"

# Debian 12 has no crictl, so this one is a stand-in. Its checksum is as someone on Windows would have saved it.
enter "github.com/kubernetes-sigs/cri-tools/releases/download/${version%.*}.0"
printf '#!/bin/sh\necho crictl\n' >crictl && chmod +x crictl
pack "crictl-${version%.*}.0-linux-$arch.tar.gz" crictl
printf '%s\r\n' "$(sha256sum crictl-* | head -c 64 | tr a-f A-F)" >"crictl-${version%.*}.0-linux-$arch.tar.gz.sha256"
