#!/bin/bash
# Usage: boot.sh ROOT
# Runs as process 1 of new namespaces, under a user who has no rights on the machine, and becomes systemd.
set -euo pipefail
cd "$1"
mount --make-rprivate /
mount --bind "$PWD" "$PWD"
cd "$PWD"

mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
for device in null zero random urandom; do
  touch "dev/$device"
  mount --bind "/dev/$device" "dev/$device"
done
mkdir dev/pts
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd

# Swap and modules have no namespace, so the host gets files that kernel.sh edits.
head -n 1 /proc/swaps >run/swaps
cat /proc/filesystems >run/filesystems
mount --bind run/swaps proc/swaps
mount --bind run/filesystems proc/filesystems

pivot_root . mnt
umount --lazy /mnt
exec env -i container=tenure /lib/systemd/systemd
