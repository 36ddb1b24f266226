#!/usr/bin/env bash
# Usage: generate.sh CONTROLLER_GEN GROUP...
# Each group gets a role and webhook configurations of its own, so that it can be switched off with its rights.
set -euo pipefail
cd "$(dirname "$0")/.."

controller_gen=$1
shift

# Everything is written here first, under the path that it will have, so that a run that fails changes nothing.
staged=$(mktemp -d)
trap 'rm -rf "$staged"' EXIT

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
  local group=$1 file=$staged/config/webhook/$1/manifests.yaml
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

deep_copies() {
  local package
  for package in "$@"; do run object "output:object:dir=$staged/$package" -- "$package"; done
}

earlier=()
for group in "$@"; do
  role=config/rbac/$group/role.yaml
  rbac=("rbac:roleName=tenure-$group" "output:rbac:dir=$staged/config/rbac/$group")
  earlier+=("$role")
  case $group in
  core)
    deep_copies apis/shared
    run "${rbac[@]}" -- cmd/manager internal
    ;;
  installer | gittrack | cleanup)
    earlier+=("config/webhook/$group/manifests.yaml" "config/crd/bases/$group".*.yaml)
    deep_copies "apis/$group"/v*
    run crd "output:crd:dir=$staged/config/crd/bases" -- "apis/$group"
    run "${rbac[@]}" webhook "output:webhook:dir=$staged/config/webhook/$group" -- "controllers/$group" "webhooks/$group"
    label "$staged/config/crd/bases/$group".*.yaml
    finish_webhooks "$group"
    ;;
  *)
    echo "There is no group '$group': choose from core, installer, gittrack and cleanup." >&2
    exit 1
    ;;
  esac
  label "$staged/$role"
done

cp -R "$staged"/* .
for file in "${earlier[@]}"; do
  [[ -e $staged/$file ]] || rm -f "$file"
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
