add_packages() {
  local name
  for name in "$@"; do
    rpm --quiet --query "$name" || record package "$name" absent
  done
  dnf --assumeyes --setopt=install_weak_deps=False install "$@"
}

# remove_packages NAME... spares each one that another package has come to need. dnf takes the unused dependencies.
remove_packages() {
  local name
  for name in "$@"; do
    rpm --quiet --query "$name" || continue
    if rpm --erase --test "$name"; then
      dnf --assumeyes --disablerepo='*' remove "$name"
    else
      say "keeping the package $name, which another one needs"
    fi
  done
}
