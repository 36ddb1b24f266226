#!/bin/bash
# Stands in for the programs that change the kernel, under each of their names.
set -euo pipefail

without() {
  local rest
  rest=$(grep -vF -- "$1" "$2")
  echo "$rest" >"$2"
}

name=${*: -1}
case ${0##*/} in
swapon)
  priority=-2
  if [[ $1 == --priority ]]; then priority=$2; fi
  printf '%s file\t1024\t0\t%s\n' "${name// /\\040}" "$priority" >>/proc/swaps
  ;;
swapoff) without "${name// /\\040} " /proc/swaps ;;
modprobe) [[ $name == overlay ]] && { grep -qw overlay /proc/filesystems || printf 'nodev\t%s\n' overlay >>/proc/filesystems; } ;;
rmmod) without "$name" /proc/filesystems ;;
esac
