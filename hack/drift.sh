#!/usr/bin/env bash
# Usage: drift.sh COMMAND...
# Runs a generator, and fails if that changes any file. Uncommitted work does not count as a change.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

snapshot() {
  GIT_INDEX_FILE=$scratch/index git add --all
  GIT_INDEX_FILE=$scratch/index git write-tree
}

before=$(snapshot)
"$@"
after=$(snapshot)
if ! git --no-pager diff --stat --exit-code "$before" "$after"; then
  echo "These generated files were out of date. They are up to date now: commit them." >&2
  exit 1
fi
