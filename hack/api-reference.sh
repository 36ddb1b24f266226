#!/usr/bin/env bash
# Usage: api-reference.sh CRD_REF_DOCS
# Writes docs/api.md from the types and their comments.
set -euo pipefail
cd "$(dirname "$0")/.."

raw=$(mktemp)
trap 'rm -f "$raw"' EXIT
"$1" --source-path apis --renderer markdown --max-depth 20 --log-level ERROR --output-path "$raw" --config <(
  echo '{processor: {ignoreTypes: ["List$"], ignoreFields: ["TypeMeta$"]}, render: {kubernetesVersion: "1.34"}}'
)

{
  echo '# API reference'
  echo
  echo 'Generated from the types in apis/. Most defaults are stored by the webhooks, and each is in its description.'
  sed -e 1d -e 's/Optional: \\{\\} <br \/>//' -e 's/Required: \\{\\}/Required/' -e 's/\([^ ]\)<br \/>/\1 /g' "$raw"
} | cat -s >docs/api.md
