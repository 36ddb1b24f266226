# A service that ran before install is restarted later instead, so that what depends on it comes back too.
stop_unit() {
  [[ $2 == inactive ]] || return 0
  if [[ $(systemctl show --value --property=ActiveState "$1") != inactive ]]; then systemctl stop "$1"; fi
  systemctl reset-failed "$1" 2>/dev/null || true
}

restart_unit() {
  [[ $2 == active ]] || return 0
  systemctl reset-failed "$1" 2>/dev/null || true
  systemctl restart "$1"
}

list_package() { PACKAGES+=("$1"); }

restore_unless_kept() { if recorded file "$1"; then restore_file "$@"; fi; }

restore_fstab() { if [[ -f $1 ]]; then sed -i --follow-symlinks "s/^$FSTAB_MARK//" "$1"; fi; }

restore_sysctl() { if [[ -e $1 ]]; then echo "$2" >"$1"; fi; }

# modprobe -r would take the bridge module along, and with it every bridge on the host.
unload_module() { rmmod "$1" 2>/dev/null || say "the module $1 was not unloaded"; }

# Swap that is gone for good must not keep the host from ever being released. A negative priority is the kernel's own.
restore_swap() {
  local priority=()
  if grep -qF -- "${1// /\\040} " /proc/swaps; then return; fi
  if [[ $2 != -* ]]; then priority=(--priority "$2"); fi
  swapon "${priority[@]}" "$1" || systemctl start "$(systemd-escape --path --suffix=swap "$1")" ||
    say "the swap space $1 could not be turned on again"
}

# A mount at or under a folder may lead to someone's volume, and a bind mount does not show as another file system.
has_mounts() {
  local path
  path=$(realpath --canonicalize-missing -- "$1")
  grep -qF -e " ${path// /\\040}/" -e " ${path// /\\040} " /proc/self/mountinfo
}

# A container that still runs has its mounts in /run/containerd, and its files in /var/lib/containerd.
remove_tree() {
  if has_mounts "$1" || { [[ $1 == /var/lib/containerd ]] && has_mounts /run/containerd; }; then
    say "keeping $1, which is in use"
  else
    rm -rf --one-file-system -- "$1"
  fi
}

remove_if_empty() {
  if [[ -d $1 ]] && ! has_mounts "$1"; then find "$1" -depth -type d -empty -delete; fi
}

main() {
  begin uninstall
  if [[ ! -f $STATE/journal ]]; then
    rm -rf "$STATE"
    say "nothing is installed"
    return
  fi
  if recorded directory /etc/kubernetes && [[ -f /etc/kubernetes/kubelet.conf ]]; then
    fail "this host is still a node of a cluster: run kubeadm reset first"
  fi
  cd /

  step "stop the services"
  undo unit stop_unit

  step "remove the packages"
  PACKAGES=()
  undo package list_package
  if ((${#PACKAGES[@]})); then remove_packages "${PACKAGES[@]}"; fi

  step "restore the files"
  undo file restore_unless_kept
  mkdir -p /opt # dpkg takes it along with the last package that has files there.
  undo fstab restore_fstab
  systemctl daemon-reload

  step "restore the kernel's settings"
  undo sysctl restore_sysctl
  undo module unload_module
  undo swap restore_swap

  step "restart the host's own services"
  undo unit restart_unit

  step "remove the data"
  remove_tree "$DOWNLOADS"
  undo tree remove_tree
  undo directory remove_if_empty
  rm "$STATE/journal"
  rm -rf "$STATE"
  say "Kubernetes is uninstalled"
}
