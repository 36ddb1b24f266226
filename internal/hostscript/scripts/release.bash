# download URL CHECKSUM_URL FILE. A checksum file holds a bare sum, or lines of a sum and a name.
download() {
  local sum name
  step "download ${1##*/}"
  fetch "$2" checksums --fail
  while read -r sum name; do
    name=${name#\*}
    if [[ $sum =~ ^[0-9a-fA-F]{64}$ && ( -z $name || ${name##*/} == "${1##*/}" ) ]]; then
      fetch_verified "$1" "$3" "$sum"
      return
    fi
  done <<<"$(tr -d '\r' <checksums)"
  fail "$2 has no checksum for ${1##*/}"
}

download_programs() {
  local program
  mkdir -p unpacked/bin
  for program in kubeadm kubelet kubectl; do
    download "$KUBERNETES_URL/$program" "$KUBERNETES_URL/$program.sha256" "$program"
    install "$program" unpacked/bin/
  done
  download "$RUNC_URL" "${RUNC_URL%/*}/runc.sha256sum" runc
  install runc unpacked/bin/
  download "$CONTAINERD_URL" "$CONTAINERD_URL.sha256sum" containerd.tgz
  unpack containerd.tgz unpacked
  download "$CRICTL_URL" "$CRICTL_URL.sha256" crictl.tgz
  unpack crictl.tgz unpacked/bin
  download "$CNI_URL" "$CNI_URL.sha256" cni.tgz
  unpack cni.tgz unpacked/cni
}

install_programs() {
  step "install the programs"
  place_tree unpacked/bin "$BIN_DIR"
  place_tree unpacked/cni /opt/cni/bin
  write /etc/crictl.yaml <<<"runtime-endpoint: unix:///run/containerd/containerd.sock"
  write /etc/systemd/system/kubelet.service <<END
[Unit]
Description=Kubernetes node agent
Wants=network-online.target
After=network-online.target containerd.service
StartLimitIntervalSec=0

[Service]
Environment=PATH=$PATH
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-$KUBELET_DEFAULTS
ExecStart=$BIN_DIR/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \\
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \$KUBELET_KUBEADM_ARGS \$KUBELET_EXTRA_ARGS
Restart=always
RestartSec=10

[Install]
WantedBy=multi-user.target
END
}
