MODULE_FILES=(/etc/modules-load.d/tenure.conf)
# The name sorts after 99-sysctl.conf, where hardened images turn forwarding off.
SYSCTL_FILES=(/etc/sysctl.d/zz-tenure.conf)
readonly PROXY_UNIT=/etc/systemd/system/containerd.service.d/tenure-proxy.conf

check_host() {
  local id machine
  id=$(sed -n 's/^ID=//p' /etc/os-release | tr -d "\"'")
  machine=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  [[ $id/$machine == "$SYSTEM/$ARCHITECTURE" ]] || fail "this script is for $SYSTEM/$ARCHITECTURE, not $id/$machine"
  [[ $NEEDS_CGROUP_V2 == false || -f /sys/fs/cgroup/cgroup.controllers ]] ||
    fail "Kubernetes $KUBERNETES_VERSION needs cgroup v2: boot with systemd.unified_cgroup_hierarchy=1"
}

install_tools() {
  local tool missing=()
  step "install the packages that Kubernetes needs"
  for tool in "${TOOLS[@]}"; do
    command -v "${tool%=*}" >/dev/null || missing+=("${tool#*=}")
  done
  if ((${#missing[@]})); then add_packages "${missing[@]}"; fi
}

# record_services notes what runs, and which folders the services have yet to make for themselves.
record_services() {
  local unit path
  for unit in containerd kubelet; do
    if systemctl is-active --quiet "$unit"; then record unit "$unit" active; else record unit "$unit" inactive; fi
    save "/etc/systemd/system/multi-user.target.wants/$unit.service"
  done
  for path in /var/lib/containerd /run/containerd; do
    exists "$path" || record tree "$path" absent
  done
  for path in /opt/containerd /opt/cni /etc/cni /etc/cni/net.d /etc/kubernetes /var/lib/kubelet /var/lib/cni; do
    exists "$path" || record directory "$path" absent
  done
}

# drop_setting takes back a proxy or mirror of an earlier run, since this one may not have it.
drop_setting() {
  case $1 in "$PROXY_UNIT" | /etc/containerd/certs.d/*) restore_file "$@" ;; esac
}

configure_containerd() {
  local registry
  step "configure containerd"
  undo file drop_setting
  write /etc/containerd/config.toml <<END
version = 2

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
SystemdCgroup = true

[plugins."io.containerd.grpc.v1.cri".registry]
config_path = "/etc/containerd/certs.d"
END
  write /etc/systemd/system/containerd.service <<END
[Unit]
Description=Container runtime
After=network.target dbus.service

[Service]
Type=notify
Environment=PATH=$PATH
ExecStart=$BIN_DIR/containerd
Restart=always
RestartSec=5
Delegate=yes
KillMode=process
OOMScoreAdjust=-999
TasksMax=infinity

[Install]
WantedBy=multi-user.target
END
  for registry in "${!REGISTRY_HOSTS[@]}"; do
    write "/etc/containerd/certs.d/$registry/hosts.toml" <<<"${REGISTRY_HOSTS[$registry]}"
  done
  if ((${#PROXY[@]})); then
    write "$PROXY_UNIT" <<<"[Service]$(printf '\nEnvironment="%s"' "${PROXY[@]}")"
  fi
}

# A module that is built into the kernel shows only by what it provides.
module_is_loaded() {
  case $1 in
  overlay) grep -qw overlay /proc/filesystems ;;
  br_netfilter) [[ -e /proc/sys/net/bridge/bridge-nf-call-iptables ]] ;;
  *) [[ -d /sys/module/${1//-/_} ]] ;;
  esac
}

# settings FILE... prints the lines that are neither blank nor comments.
settings() { sed -E 's/^\s+|\s+$//g; /^([#;]|$)/d; s/\s*=\s*/=/' "$@"; }

configure_kernel() {
  local module key value path
  step "load the kernel modules"
  write /etc/modules-load.d/tenure.conf <<<$'overlay\nbr_netfilter'
  while read -r module; do
    if module_is_loaded "$module"; then continue; fi
    record module "$module" absent
    modprobe "$module"
  done <<<"$(settings "${MODULE_FILES[@]}")"

  step "set the kernel parameters"
  write /etc/sysctl.d/zz-tenure.conf <<END
net.ipv4.ip_forward = 1
net.bridge.bridge-nf-call-iptables = 1
net.bridge.bridge-nf-call-ip6tables = 1
END
  while IFS='=' read -r key value; do
    path=/proc/sys/${key//.//}
    if [[ ! -e $path ]]; then
      say "this kernel has no parameter $key"
    elif [[ $(<"$path") != "$value" ]]; then
      record sysctl "$path" "$(<"$path")"
      echo "$value" >"$path"
    fi
  done <<<"$(settings "${SYSCTL_FILES[@]}")"
}

turn_swap_off() {
  local name priority entry='^\s*[^#[:space:]]\S*\s+\S+\s+swap(\s|$)'
  step "turn swap off"
  if grep -Eqs "$entry" /etc/fstab; then
    record fstab /etc/fstab swap
    sed -Ei --follow-symlinks "/$entry/s/^/$FSTAB_MARK/" /etc/fstab
  fi
  # systemd also finds swap that fstab does not list: zram, and partitions by their type.
  ln --symbolic --force /dev/null masked
  place masked /etc/systemd/system/swap.target
  while read -r name _ _ _ priority; do
    name=${name//\\040/ }
    [[ $name == /* ]] || continue
    record swap "$name" "$priority"
    swapoff "$name"
  done <<<"$(</proc/swaps)"
}

# The kubelet is enabled but not started: it has no configuration until kubeadm writes one.
start_services() {
  local unit
  step "start containerd"
  systemctl daemon-reload
  for unit in containerd kubelet; do
    [[ $(systemctl is-enabled "$unit") == enabled ]] || systemctl enable "$unit"
  done
  systemctl reset-failed containerd 2>/dev/null || true
  systemctl restart containerd
  step "check the programs"
  ctr plugins list | grep -E '^io.containerd.grpc.v1 +cri .* ok *$' >/dev/null ||
    fail "containerd does not serve Kubernetes: see journalctl -u containerd"
  runc --version >/dev/null
  kubeadm version --output=short
  [[ $(kubelet --version) == "Kubernetes $KUBERNETES_VERSION"?(+*) ]] ||
    fail "$(command -v kubelet) is $(kubelet --version), not $KUBERNETES_VERSION"
}

main() {
  begin install
  check_host
  local setting
  for setting in "${PROXY[@]}"; do export "${setting?}"; done
  install --directory --mode=700 "$STATE"
  enter_downloads
  install_tools
  download_programs
  record_services
  configure_containerd
  install_programs
  configure_kernel
  turn_swap_off
  start_services
  rm -rf unpacked
  say "Kubernetes $KUBERNETES_VERSION is installed"
}
