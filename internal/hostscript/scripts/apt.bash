apt_get() {
  DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 apt-get --yes --quiet --allow-change-held-packages \
    -o DPkg::Lock::Timeout=300 -o Dpkg::Options::=--force-confold "$@"
}

package_status() { dpkg-query --show --showformat="\${db:Status-Status}" "$1" 2>/dev/null || true; }

# add_packages ARGUMENT... records what apt plans to add, dependencies too, and then lets it.
add_packages() {
  local install=(install --no-install-recommends --no-remove "$@") plan name status
  # A site with no internet may have no package lists either, and needs none if nothing is missing.
  if ! plan=$(apt_get --simulate "${install[@]}" 2>/dev/null) || grep '^Inst ' <<<"$plan" | grep -qv local-deb; then
    apt_get update || say "some package lists could not be updated"
    plan=$(apt_get --simulate "${install[@]}") || fail "$plan"
  fi
  while read -r name; do
    status=$(package_status "$name")
    case $status in
    '' | not-installed) record package "$name" absent ;;
    config-files) record package "$name" config-files ;;
    esac
  done < <(sed -En 's/^Inst ([^ ]+) .*/\1/p' <<<"$plan")
  finish_interrupted
  apt_get "${install[@]}"
}

# apt refuses to work after dpkg was killed, until dpkg has gone through what it left.
finish_interrupted() {
  if compgen -G '/var/lib/dpkg/updates/[0-9]*' >/dev/null; then dpkg --force-confold --configure --pending || true; fi
}

# remove_packages NAME... spares each one that a package of the host's own has come to need.
remove_packages() {
  local name plan other unneeded=() purged=()
  finish_interrupted
  for name in "$@"; do
    case $(package_status "$name") in '' | not-installed) continue ;; esac
    plan=$(apt_get --simulate --ignore-hold remove "$name")
    while read -r other; do
      if ! recorded package "$other"; then
        keep_package "$name" "$other"
        continue 2
      fi
    done < <(sed -En 's/^Remv ([^ ]+).*/\1/p' <<<"$plan")
    unneeded+=("$name")
    [[ ${JOURNAL["package $name"]} == config-files ]] || purged+=("$name")
  done
  if ((${#unneeded[@]} > ${#purged[@]})); then apt_get remove "${unneeded[@]}"; fi
  if ((${#purged[@]})); then apt_get purge "${purged[@]}"; fi
}

# keep_package NAME NEEDED_BY also keeps its files from being restored.
keep_package() {
  local path
  say "keeping the package $1, which $2 needs"
  while read -r path; do unset 'JOURNAL["file $path"]'; done < <(dpkg-query --listfiles "$1")
}
