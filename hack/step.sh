#!/usr/bin/env bash
# Usage: step.sh TITLE COMMAND...
# Runs a command that may be slow and silent, and shows that it is still at work.
set -euo pipefail

title=$1
shift
echo "==> $title" >&2

(
  # The sleep lets go of the caller's pipes, which would otherwise stay open until it ends.
  while sleep 20 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
    echo "    $title: ${SECONDS}s so far" >&2
  done
) &
ticker=$!
trap 'kill "$ticker" 2>/dev/null || true' EXIT

"$@"
