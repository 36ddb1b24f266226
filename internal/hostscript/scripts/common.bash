# BYOH's agent fills in the path. The quoted here-document keeps it text, whatever it holds.
read -r DOWNLOAD_PATH <<'END_OF_PATH'
{{.BundleDownloadPath}}
END_OF_PATH
[[ $DOWNLOAD_PATH == /* ]] || DOWNLOAD_PATH=/var/cache
readonly DOWNLOADS=${DOWNLOAD_PATH%/}/tenure-downloads STATE=/var/lib/tenure FSTAB_MARK='#tenure: '
export LC_ALL=C PATH=$BIN_DIR:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
umask 022

say() { printf 'tenure: %s\n' "$*"; }
fail() { say "$@" >&2; exit 1; }
step() { STEP=$1; say "$STEP"; }

# begin NAME makes every failure name its step, and keeps other runs out.
begin() {
  SCRIPT=$1
  trap '(($? == 0)) || say "$SCRIPT failed at step: $STEP" >&2' EXIT
  step "check the host"
  ((EUID == 0)) || fail "run this script as root"
  [[ -d /run/systemd/system ]] || fail "this host does not run systemd"
  exec 9>/run/tenure.lock
  flock --nonblock 9 || fail "another install or uninstall is running"
  read_journal
}

# The journal says how the host was: one line of KIND, KEY and VALUE for each thing, written before install first
# changes that thing. Uninstall works from it alone, so it undoes any install, finished or not.
declare -A JOURNAL=()

read_journal() {
  local kind key value
  [[ -f $STATE/journal ]] || return 0
  while IFS=$'\t' read -r kind key value; do JOURNAL["$kind $key"]=$value; done <"$STATE/journal"
}

recorded() { [[ -n ${JOURNAL["$1 $2"]:-} ]]; }

# record KIND KEY VALUE adds a line, unless an earlier run has.
record() {
  if recorded "$1" "$2"; then return; fi
  printf '%s\t%s\t%s\n' "$@" >>"$STATE/journal"
  JOURNAL["$1 $2"]=$3
}

# undo KIND COMMAND runs COMMAND KEY VALUE for each line of that kind, the newest first.
undo() {
  local lines line kind key value
  mapfile -t lines < <(tac "$STATE/journal")
  for line in "${lines[@]}"; do
    IFS=$'\t' read -r kind key value <<<"$line"
    if [[ $kind == "$1" ]]; then "$2" "$key" "$value"; fi
  done
}

exists() { [[ -e $1 || -L $1 ]]; }

# replace SOURCE TARGET CP_OPTION... goes by way of a rename, which is atomic and works on a running program.
replace() {
  cp --no-dereference --remove-destination "${@:3}" -- "$1" "$2.tenure-new"
  mv --force --no-target-directory -- "$2.tenure-new" "$2"
}

restore_file() {
  if [[ $2 == saved ]]; then
    mkdir -p -- "${1%/*}/"
    replace "$STATE/saved$1" "$1" --archive
  else
    rm -f -- "$1" "$1.tenure-new"
  fi
}
