#!/usr/bin/env bash
# Usage: generate.sh CONTROLLER_GEN GROUP...
# Each group gets a role and webhook configurations of its own, so that it can be switched off with its rights.
set -euo pipefail
cd "$(dirname "$0")/.."

controller_gen=$1
shift

# run GENERATOR... -- FOLDER... runs controller-gen on the Go packages under the folders.
run() {
  local arguments=() folder
  while [[ $1 != -- ]]; do
    arguments+=("$1")
    shift
  done
  shift
  local generators=${#arguments[@]}
  for folder in "$@"; do
    if [[ -d $folder ]]; then arguments+=("paths=./$folder/..."); fi
  done
  if ((${#arguments[@]} > generators)); then "$controller_gen" "${arguments[@]}"; fi
}

# edit FILE SED_ARGUMENT... edits a file in place, which GNU and BSD sed spell differently.
edit() {
  local file=$1 text
  shift
  text=$(sed "$@" "$file")
  printf '%s\n' "$text" >"$file"
}

label() {
  local file
  for file in "$@"; do
    [[ -f $file ]] || continue
    grep -qx '  labels:' "$file" || edit "$file" -e '/^metadata:$/a\
\  labels:'
    edit "$file" -e '/^  labels:$/a\
\    tenure.dev/installation: "true"'
  done
}

# A webhook that fails closed is called only for a new or changed spec, or for a field that has slipped out
# of it. Every other edit, such as removing a finalizer, must pass while the operator is down.
finish_webhooks() {
  local group=$1 file=config/webhook/$1/manifests.yaml
  [[ -f $file ]] || return 0
  edit "$file" \
    -e "s/^  name: [a-z]*-webhook-configuration$/  name: tenure-$group/" \
    -e 's/^      name: webhook-service$/      name: tenure-webhook/' \
    -e 's/^      namespace: system$/      namespace: tenure-system/' \
    -e '/^  failurePolicy: Fail$/a\
\  matchConditions:\
\  - expression: request.operation != "UPDATE" || object.?spec != oldObject.?spec || object.exists(key, !(key in ["apiVersion", "kind", "metadata", "spec", "status"]))\
\    name: spec-changes'
  label "$file"
}

for group in "$@"; do
  role=config/rbac/$group/role.yaml
  rbac=("rbac:roleName=tenure-$group" "output:rbac:dir=config/rbac/$group")
  case $group in
  core)
    rm -f "$role"
    run object -- apis/shared
    run "${rbac[@]}" -- cmd/manager internal
    ;;
  installer | gittrack | cleanup)
    rm -f "$role" "config/webhook/$group/manifests.yaml" "config/crd/bases/$group".*.yaml
    run object crd output:crd:dir=config/crd/bases -- "apis/$group"
    run "${rbac[@]}" webhook "output:webhook:dir=config/webhook/$group" -- "controllers/$group" "webhooks/$group"
    label "config/crd/bases/$group".*.yaml
    finish_webhooks "$group"
    ;;
  *)
    echo "There is no group '$group': choose from core, installer, gittrack and cleanup." >&2
    exit 1
    ;;
  esac
  label "$role"
done

# base FOLDER PATH... writes the folder's kustomization, which takes those of the paths that exist.
base() {
  local folder=$1 path
  shift
  {
    echo "# Made by \`make generate\`. DO NOT EDIT."
    printf '%s\n' 'apiVersion: kustomize.config.k8s.io/v1beta1' 'kind: Kustomization' 'resources:'
    for path in "$@"; do
      if [[ -e $path && $path != */kustomization.yaml ]]; then echo "- ${path#"$folder"/}"; fi
    done | LC_ALL=C sort
  } >"$folder/kustomization.yaml"
}

base config/crd config/crd/bases/*.yaml
for folder in config/{rbac,webhook}{,/*}; do
  if [[ -d $folder ]]; then base "$folder" "$folder"/*; fi
done
