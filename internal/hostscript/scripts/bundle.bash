REGISTRY_OPTIONS=()

# header NAME gives that header of the last reply.
header() { tr -d '\r' <headers | sed -n "s/^$1: *//Ip" | tail -n 1; }

# Most registries want a token even for a public image, and say where to get one.
sign_in() {
  local challenge service=() token='"(access_)?token": *"([^"]+)"'
  fetch "$BUNDLE_REGISTRY/v2/" reply --dump-header headers
  challenge=$(header www-authenticate)
  [[ ${challenge,,} == bearer* ]] || return 0
  if [[ $challenge =~ service=\"([^\"]+)\" ]]; then service=(--data-urlencode "service=${BASH_REMATCH[1]}"); fi
  [[ $challenge =~ realm=\"([^\"]+)\" ]] || fail "$BUNDLE_REGISTRY wants a token and does not say from where"
  fetch "${BASH_REMATCH[1]}" reply --fail --get "${service[@]}" --data-urlencode "scope=repository:$BUNDLE_NAME:pull"
  [[ $(<reply) =~ $token ]] || fail "$BUNDLE_REGISTRY gave no token for $BUNDLE_NAME"
  echo "Authorization: Bearer ${BASH_REMATCH[2]}" >token
  REGISTRY_OPTIONS=(--header @token)
}

# digests LIST prints the SHA-256 of each entry in that list of the manifest, and after it the entry.
digests() {
  tr -d ' \t\r\n' <manifest | sed -n "s/.*\"$1\":\[//; T; s/}\].*//; s/},{/\n/g; p" |
    sed -En 's/.*"digest":"sha256:([0-9a-f]{64})".*/\1 &/p'
}

download_programs() {
  local url=$BUNDLE_REGISTRY/v2/$BUNDLE_NAME digest layers file
  local accept=(--header "Accept: application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json"
    --header "Accept: application/vnd.docker.distribution.manifest.v2+json"
    --header "Accept: application/vnd.docker.distribution.manifest.list.v2+json")
  step "download the bundle $BUNDLE_NAME:$KUBERNETES_VERSION"
  sign_in
  fetch "$url/manifests/$KUBERNETES_VERSION" manifest --fail --dump-header headers "${accept[@]}" "${REGISTRY_OPTIONS[@]}"
  digest=$(header docker-content-digest)
  [[ -z $digest ]] || matches manifest "${digest#sha256:}" || fail "the manifest does not match its checksum $digest"
  digest=$(digests manifests | sed -n "/\"architecture\":\"$ARCHITECTURE\"/s/ .*//p" | tail -n 1)
  if [[ -n $digest ]]; then
    fetch_verified "$url/manifests/sha256:$digest" manifest "$digest" "${accept[@]}" "${REGISTRY_OPTIONS[@]}"
  fi
  layers=$(digests layers | cut -d ' ' -f 1)
  for digest in $layers; do
    fetch_verified "$url/blobs/sha256:$digest" "$digest" "$digest" "${REGISTRY_OPTIONS[@]}"
    unpack "$digest" unpacked
  done

  step "check the bundle"
  for file in kubeadm.deb kubelet.deb kubectl.deb containerd.tar conf.tar; do
    [[ -f unpacked/$file ]] || fail "the bundle has no $file for $ARCHITECTURE"
  done
  unpack unpacked/containerd.tar unpacked/root
  unpack unpacked/conf.tar unpacked/root
  # containerd's archive brings a sample network, which would stand in for the cluster's own.
  rm -f unpacked/root/etc/cni/net.d/10-containerd-net.conflist
  choose_packages
}

# choose_packages lists the packages that the host lacks.
choose_packages() {
  local file name version
  BUNDLE_NAMES=() BUNDLE_PACKAGES=()
  for file in ./unpacked/{cri-tools,kubernetes-cni,kubectl,kubelet,kubeadm}.deb; do
    [[ -f $file ]] || continue
    name=$(dpkg-deb --field "$file" Package)
    BUNDLE_NAMES+=("$name")
    version=$(dpkg-deb --field "$file" Version)
    if [[ $(package_status "$name") == installed ]]; then
      if [[ $(dpkg-query --show --showformat="\${Version}" "$name") == "$version" ]]; then continue; fi
      recorded package "$name" || fail "another version of the package $name is installed," \
        "which uninstall could not bring back: remove it first"
    fi
    BUNDLE_PACKAGES+=("$file")
  done
}

install_programs() {
  local paths path file name
  step "install the bundle's packages"
  for file in "${BUNDLE_PACKAGES[@]}"; do
    # dpkg overwrites a file that no package owns, and keeps no copy.
    dpkg-deb --fsys-tarfile "$file" | tar --list --quoting-style=literal | sed '/\/$/d; s/^\.\?\/\?/\//' >listing
    mapfile -t paths <listing
    for path in "${paths[@]}"; do save "$path"; done
    # apt would only configure again what failed last time, even if the bundle has been mended since.
    case $(package_status "$(dpkg-deb --field "$file" Package)") in half-* | unpacked) dpkg --unpack "$file" ;; esac
  done
  if ((${#BUNDLE_PACKAGES[@]})); then add_packages --allow-downgrades "${BUNDLE_PACKAGES[@]}"; fi
  for name in "${BUNDLE_NAMES[@]}"; do
    if recorded package "$name"; then apt-mark hold "$name"; fi
  done
  step "install the bundle's files"
  place_tree unpacked/root ""
  MODULE_FILES+=(unpacked/root/etc/modules-load.d/*.conf)
  SYSCTL_FILES=(unpacked/root/etc/sysctl.d/*.conf "${SYSCTL_FILES[@]}")
}
