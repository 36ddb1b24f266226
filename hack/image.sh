#!/usr/bin/env bash
# Usage: image.sh build|push IMAGE PLATFORM...
#        image.sh save IMAGE FILE
# Uses $ENGINE, or else the first of Docker, Podman and Buildah that works. The context is bin/image.
set -euo pipefail
cd "$(dirname "$0")/.."

verb=$1 image=$2
shift 2

find_engine() {
  local engine
  for engine in docker podman buildah; do
    if "$engine" info >/dev/null 2>&1; then
      echo "$engine"
      return
    fi
  done
  echo "An image needs a working Docker, Podman or Buildah: install one and try again." >&2
  return 1
}

engine=${ENGINE:-$(find_engine)}
build=(build --file Dockerfile --platform "$(IFS=, && echo "$*")")

# Podman and Buildah keep several platforms in a manifest list, and would add to one from an earlier build.
build_without_docker() {
  "$engine" manifest rm "$image" >/dev/null 2>&1 || "$engine" rmi "$image" >/dev/null 2>&1 || true
  "$engine" "${build[@]}" "$1" "$image" bin/image
}

case $engine/$verb/$# in
docker/build/*) docker buildx "${build[@]}" --tag "$image" --load bin/image ;;
docker/push/*) docker buildx "${build[@]}" --tag "$image" --push bin/image ;;
docker/save/1) docker save --output "$1" "$image" ;;
*/build/1) build_without_docker --tag ;;
*/build/*) build_without_docker --manifest ;;
*/push/*)
  build_without_docker --manifest
  "$engine" manifest push --all "$image" "docker://$image"
  ;;
*/save/1)
  rm -f "$1"
  "$engine" push --quiet "$image" "docker-archive:$1:$image"
  ;;
*)
  echo "Usage: image.sh build|push IMAGE PLATFORM..., or image.sh save IMAGE FILE" >&2
  exit 2
  ;;
esac
