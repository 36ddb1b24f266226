# make_directory PATH is mkdir -p, on the record.
make_directory() {
  [[ -n $1 && ! -d $1 ]] || return 0
  make_directory "${1%/*}"
  record directory "$1" absent
  mkdir -- "$1"
}

# save PATH keeps a copy of the file, or records that there was none.
save() {
  make_directory "${1%/*}"
  if recorded file "$1"; then return; fi
  if ! exists "$1"; then
    record file "$1" absent
    return
  fi
  [[ ! -d $1 || -L $1 ]] || fail "$1 is a directory, where a file has to go"
  mkdir -p -- "$STATE/saved${1%/*}"
  replace "$1" "$STATE/saved$1" --archive
  record file "$1" saved
  [[ -L $1 ]] || sync -- "$STATE/saved$1" "$STATE/journal"
}

place() {
  save "$2"
  replace "$1" "$2" --preserve=mode
}

# place_tree FOLDER TARGET places each file. Unlike tar, it leaves the modes of existing directories alone.
place_tree() {
  local files file
  find "$1" ! -type d -printf '%P\n' >listing
  mapfile -t files <listing
  for file in "${files[@]}"; do place "$1/$file" "$2/$file"; done
}

# write PATH places standard input there.
write() {
  cat >written
  place written "$1"
}

# unpack ARCHIVE FOLDER
unpack() {
  mkdir -p "$2"
  tar --extract --no-same-owner --no-same-permissions --file "$1" --directory "$2"
}

# The agent's download folder may be writable by all. Working inside a private one, by relative paths, means
# that nobody can swap a file between its check and its use.
enter_downloads() {
  make_directory "${DOWNLOADS%/*}"
  record tree "$DOWNLOADS" absent
  [[ -d $DOWNLOADS ]] || mkdir --mode=700 -- "$DOWNLOADS"
  cd -P -- "$DOWNLOADS"
  [[ ! -L $DOWNLOADS && $(stat --format=%u:%a .) == 0:*700 ]] || fail "$DOWNLOADS is not root's alone: remove it"
  rm -rf unpacked
}

# fetch URL FILE CURL_OPTION... never leaves HTTPS, except for a server on this host.
fetch() {
  curl --disable --silent --show-error --location --globoff --netrc-optional --proto "=$PROTOCOLS" \
    --proto-redir "=$PROTOCOLS" --connect-timeout 20 --speed-time 60 --speed-limit 1024 --retry 3 \
    --output "$2" "${@:3}" --url "$1" || fail "cannot download $1"
}

matches() { [[ -f $1 && $(sha256sum <"$1") == "${2,,}  -" ]]; }

# fetch_verified URL FILE SHA256 CURL_OPTION... keeps what an earlier try downloaded, if it is right.
fetch_verified() {
  if matches "$2" "$3"; then return; fi
  fetch "$1" "$2" --fail "${@:4}"
  matches "$2" "$3" || fail "$1 does not match its checksum $3"
}
