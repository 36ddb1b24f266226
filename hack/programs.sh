#!/usr/bin/env bash
# Usage: programs.sh SET...
# Links each set's programs into bin/. They come from KUBEBUILDER_ASSETS if it has the whole set, else from
# conda-forge if micromamba, mamba or conda is installed, else from the projects' own release downloads.
set -euo pipefail
cd "$(dirname "$0")/.."

kubernetes_version=1.34.3
helm_version=4.2.0
helm3_version=3.19.0
shellcheck_version=0.11.0

# Each package has a folder here that is named after its version, so a new pin fetches it again.
store=bin/.store
conda=$(command -v micromamba || command -v mamba || command -v conda || true)

fail() {
  echo "$*" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || fail "Fetching programs needs '$1' on the PATH: install it and try again."
}

# download URL CHECKSUM_URL FILE
download() {
  local curl=(curl --fail --silent --show-error --location --retry 3) wanted got
  need curl
  rm -f "$3" # So that it is executable only once it is verified.
  hack/step.sh "Downloading $1" "${curl[@]}" --output "$3" "$1"
  wanted=$("${curl[@]}" "$2")
  if command -v sha256sum >/dev/null; then got=$(sha256sum <"$3"); else got=$(shasum -a 256 <"$3"); fi
  [[ ${got:0:64} == "${wanted:0:64}" ]] || fail "$1 does not match its published checksum: try again."
}

# release FOLDER PACKAGE VERSION PROGRAM... downloads the programs to FOLDER/bin.
release() {
  local folder=$1 package=$2 version=$3 os arch url program
  shift 3
  need go
  os=$(go env GOHOSTOS) arch=$(go env GOHOSTARCH)
  mkdir -p "$folder/bin"
  if [[ $package == kubernetes-helm ]]; then
    url=https://get.helm.sh/helm-v$version-$os-$arch.tar.gz
    download "$url" "$url.sha256sum" "$folder/helm.tar.gz"
    tar -xzf "$folder/helm.tar.gz" -C "$folder/bin" --strip-components 1 "$os-$arch/helm"
    return
  fi
  [[ $os == linux || $package == kubernetes-client ]] ||
    fail "Kubernetes releases its servers only for Linux: install micromamba, or put them in KUBEBUILDER_ASSETS."
  for program in "$@"; do
    url=https://dl.k8s.io/release/v$version/bin/$os/$arch/$program
    download "$url" "$url.sha256" "$folder/bin/$program"
    chmod +x "$folder/bin/$program"
  done
}

# obtain FOLDER PACKAGE VERSION PROGRAM... puts the programs in FOLDER/bin.
obtain() {
  if [[ $2 == etcd ]]; then
    # Packaged builds are too old for consistent reads from the API server's cache.
    need go
    CGO_ENABLED=0 hack/step.sh "Building etcd" go -C hack/tools/etcd build -o "$PWD/$1/bin/etcd" tool
  elif [[ $conda ]]; then
    rm -rf "$1" # What an interrupted run left.
    hack/step.sh "Installing $2 $3 from conda-forge" \
      "$conda" create --yes --quiet --prefix "$PWD/$1" --override-channels --channel conda-forge "$2=$3" >/dev/null
  else
    release "$@"
  fi
}

# provide PACKAGE VERSION PROGRAM... links a package's programs into bin/, with $suffix after their names.
provide() {
  local folder=$store/$1-$2 program
  for program in "${@:3}"; do
    if [[ ! -e $folder/complete || ! -x $folder/bin/$program ]]; then
      rm -f "$folder/complete"
      obtain "$folder" "$@"
      touch "$folder/complete"
    fi
    ln -sf "${folder#bin/}/bin/$program" "bin/$program${suffix-}"
  done
}

# from_assets PROGRAM... links the programs from KUBEBUILDER_ASSETS, and fails unless they are all there.
from_assets() {
  local program assets
  [[ -d ${KUBEBUILDER_ASSETS-} ]] || return 1
  assets=$(cd "$KUBEBUILDER_ASSETS" && pwd)
  for program in "$@"; do
    [[ -x $assets/$program ]] || return 1
  done
  for program in "$@"; do
    [[ $assets/$program -ef bin/$program ]] || ln -sf "$assets/$program" "bin/$program" || exit
  done
}

# provide_promtool takes the one on the PATH, or else unpacks Debian's without installing a server. The Prometheus
# package of conda-forge has none.
provide_promtool() {
  local folder=$store/promtool package=prometheus
  if command -v promtool >/dev/null; then
    KUBEBUILDER_ASSETS=$(dirname "$(command -v promtool)") from_assets promtool
    return
  fi
  if [[ ! -e $folder/complete ]]; then
    command -v apt-get >/dev/null || need promtool
    if apt-cache show promtool 2>/dev/null | grep '^Version:' >/dev/null; then package=promtool; fi
    rm -rf "$folder" && mkdir "$folder"
    (cd "$folder" && "$OLDPWD/hack/step.sh" "Downloading promtool" apt-get -qq download "$package" && dpkg-deb --extract ./*.deb .) ||
      fail "promtool could not be fetched: run 'apt-get update', or put it on the PATH."
    touch "$folder/complete"
  fi
  ln -sf "${folder#bin/}/usr/bin/promtool" bin/promtool
}

mkdir -p "$store"
for set in "$@"; do
  case $set in
  kubernetes)
    from_assets etcd kube-apiserver kube-controller-manager kubectl && continue
    provide kubernetes-server "$kubernetes_version" kube-apiserver kube-controller-manager
    provide kubernetes-client "$kubernetes_version" kubectl
    provide etcd "$(awk '$1 == "go.etcd.io/etcd/server/v3" { print $2 }' hack/tools/etcd/go.mod)" etcd
    ;;
  node)
    from_assets kubeadm kubelet kube-proxy kube-scheduler && continue
    provide kubernetes-server "$kubernetes_version" kube-scheduler
    provide kubernetes-node "$kubernetes_version" kubeadm kubelet kube-proxy
    ;;
  helm) from_assets helm || provide kubernetes-helm "$helm_version" helm ;;
  helm3) from_assets helm3 || suffix=3 provide kubernetes-helm "$helm3_version" helm ;;
  shellcheck)
    from_assets shellcheck && continue
    if [[ $conda ]]; then
      provide shellcheck "$shellcheck_version" shellcheck
    else
      # Its releases come with no checksums.
      need shellcheck
      KUBEBUILDER_ASSETS=$(dirname "$(command -v shellcheck)") from_assets shellcheck
    fi
    ;;
  promtool) from_assets promtool || provide_promtool ;;
  *) fail "There is no set '$set': choose from kubernetes, node, helm, helm3, shellcheck and promtool." ;;
  esac
done
