#!/bin/bash
# Usage: bundle.sh PROGRAMS KUBERNETES_VERSION ARCHITECTURE
# Builds the two layers of a BYOH bundle from real programs, in the current folder.
set -euo pipefail
programs=$1 version=$2 arch=$3

# package NAME DEPENDS packs the folder NAME.
package() {
  mkdir -p "$1/DEBIAN"
  printf 'Package: %s\nVersion: %s-1.1\nArchitecture: %s\nMaintainer: Tenure\nDepends: %s\nDescription: %s\n' \
    "$1" "${version#v}" "$arch" "$2" "$1" >"$1/DEBIAN/control"
  dpkg-deb -Znone --build "$1" "$1.deb"
}

for program in kubeadm kubelet kubectl; do install -D "$(command -v "$program")" "$program/usr/bin/$program"; done
install -D -m 644 /dev/stdin kubelet/lib/systemd/system/kubelet.service <<END
[Service]
ExecStart=/usr/bin/kubelet
[Install]
WantedBy=multi-user.target
END
install -D /dev/stdin kubelet/DEBIAN/postinst <<<$'#!/bin/sh\n! test -e /run/break-the-kubelet-package'
install -D /dev/stdin cri-tools/usr/bin/crictl <<<$'#!/bin/sh\necho crictl'
install -D -t kubernetes-cni/opt/cni/bin "$programs"/usr/lib/cni/{bridge,loopback}
package kubeadm cri-tools
package kubelet 'iptables, conntrack, kubernetes-cni'
package kubectl libc6
package cri-tools libc6
package kubernetes-cni libc6

install -D -t containerd/usr/local/bin "$programs"/usr/bin/{containerd,containerd-shim-runc-v2,ctr}
install -D -t containerd/usr/local/sbin "$programs/usr/sbin/runc"
install -D -t containerd/opt/cni/bin "$programs/usr/lib/cni/bridge"
install -D -m 644 /dev/stdin containerd/etc/cni/net.d/10-containerd-net.conflist <<<'{}'
tar --create --use-compress-program='gzip -1' --file containerd.tar -C containerd etc opt usr

install -D -m 644 /dev/stdin conf/etc/modules-load.d/containerd.conf <<<$'overlay\nbr_netfilter'
install -D -m 644 /dev/stdin conf/etc/sysctl.d/99-kubernetes-cri.conf <<<$'# Tuned\nnet.core.somaxconn   = 777'
chmod 700 conf/etc # tar would give this mode to the host's /etc.
tar --create --file conf.tar -C conf etc

tar --create --file packages.layer ./*.deb
tar --create --gzip --file files.layer containerd.tar conf.tar
