#!/usr/bin/env bash
# Gets the scopefit binary for action.yml. It runs under macOS's bash 3.2 and Git Bash too.
#
#   find    sets the output "binary": the workflow's own, else a release of the
#           commit in use, else a build. If that build is yet to be made, sets "key" too.
#   build   builds $SCOPEFIT_BINARY, unless the cache has restored it.
set -euo pipefail

# Git Bash takes C:/x wherever it takes a path, but not always C:\x.
slashed() { printf '%s' "$1" | tr '\134' /; }
output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }
fail() {
  echo "::error title=scopefit::$1"
  exit 1
}
sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)
digest() { "${sha256[@]}" | cut -c1-64; }

source_dir=$(slashed "$GITHUB_ACTION_PATH")
exe=
case $(uname -s) in
  Darwin) os=darwin ;;
  MINGW* | MSYS* | CYGWIN*) os=windows exe=.exe ;;
  *) os=linux ;;
esac
case ${RUNNER_ARCH:-$(uname -m)} in
  ARM64 | arm64 | aarch64) arch=arm64 ;;
  X64 | x86_64 | amd64) arch=amd64 ;;
  *) arch=$(uname -m) ;; # No release has it, so it is built.
esac

use_supplied() {
  local path
  path=$(slashed "$SCOPEFIT_BINARY")
  [ -f "$path" ] || path=$(command -v "$path") || fail "The binary input names no file: $SCOPEFIT_BINARY"
  [ -x "$path" ] || fail "The binary input is not executable; run chmod +x $path first."
  case $path in
    /* | ?:/*) output binary "$path" ;;
    *) output binary "$PWD/$path" ;;
  esac
}

# download prints a reply. It goes through a file, which curl can start again on a retry.
download() { curl --fail --silent --location --retry 3 --connect-timeout 20 --max-time 300 --output "$dir/reply" "$@" && cat "$dir/reply"; }

# api reads a path of the Action's own repository, as a media type. The token
# stays off the command line, and curl does not take it through a redirect.
api() {
  printf '%s\n' "Accept: ${2:-application/vnd.github+json}" ${SCOPEFIT_TOKEN:+"Authorization: Bearer $SCOPEFIT_TOKEN"} |
    download --header @- "$GITHUB_API_URL/repos/$SCOPEFIT_REPOSITORY/$1"
}

# values prints the strings that a key has in the JSON $2. Not every runner has jq.
values() { grep -oE "\"$1\": *\"[^\"]*\"" <<<"$2" | cut -d'"' -f4; }

# These two print the file $2 of a release: $1 is its folder, or the API's JSON for it.
from_folder() { download "${1%/}/$2"; }
from_api() {
  local id
  id=$(paste <(values url "$1" | grep '/releases/assets/[0-9]*$') <(values browser_download_url "$1") |
    awk -v name="$2" '{ sub(".*/", "", $1); sub(".*/", "", $2) } $2 == name { print $1 }')
  [ -n "$id" ] && api "releases/assets/$id" application/octet-stream
}

# unpack fails if there is no such release, and exits if there is a bad one.
unpack() {
  local from=$1 release=$2 archive="scopefit_${os}_$arch.tar.gz" want
  want=$("$from" "$release" checksums.txt | tr -d '\r' | awk -v name="$archive" '$2 == name || $2 == "*" name { print tolower($1) }')
  [ -n "$want" ] || return 1
  "$from" "$release" "$archive" >"$dir/$archive" || return 1
  [ "$(digest <"$dir/$archive")" = "$want" ] ||
    fail "$archive does not match its checksum in the release's checksums.txt, so it was not run. Publish the release again, or use another ref."
  (cd "$dir" && tar -xzf "$archive" "scopefit$exe") || fail "$archive holds no scopefit$exe."
}

# unpack_tag tries the public address first, which costs none of the token's calls.
unpack_tag() {
  local release
  unpack from_folder "$GITHUB_SERVER_URL/$SCOPEFIT_REPOSITORY/releases/download/$1" ||
    { release=$(api "releases/tags/$1") && unpack from_api "$release"; }
}

# tags_at prints the tags of a commit, among the repository's first 500.
tags_at() {
  local page tags
  for page in 1 2 3 4 5; do
    tags=$(api "tags?per_page=100&page=$page") || return
    paste <(values sha "$tags") <(values name "$tags") | awk -v commit="$1" '$1 == commit { print $2 }'
    [ "$(values name "$tags" | wc -l)" -eq 100 ] || return
  done
}

# unpack_ref finds the release of the ref in use, or of any tag on its commit.
unpack_ref() {
  local commit tag
  commit=$(tr A-F a-f <<<"$SCOPEFIT_REF")
  if ! [[ $commit =~ ^[0-9a-f]{40}$ ]]; then
    unpack_tag "$SCOPEFIT_REF" && return
    commit=$(api "commits/$SCOPEFIT_REF" application/vnd.github.sha) || return
  fi
  # Backwards, so that v1.2.3 comes before v1.
  for tag in $(tags_at "$commit" | LC_ALL=C sort -r); do
    [ "$tag" != "$SCOPEFIT_REF" ] && unpack_tag "$tag" && return
  done
  return 1
}

# use_release runs a command that unpacks a release into $dir, once a job for each name $1.
use_release() {
  dir=$(slashed "$RUNNER_TEMP")/scopefit-$(printf '%s' "$1" | digest | cut -c1-16)
  if [ ! -e "$dir/looked" ]; then
    mkdir -p "$dir"
    "${@:2}" || true
    touch "$dir/looked"
  fi
  [ -x "$dir/scopefit$exe" ] && output binary "$dir/scopefit$exe"
}

use_build() {
  local key binary
  key=scopefit-$os-$arch-$(cd "$source_dir" && source_digest | cut -c1-32)
  binary=$(slashed "${RUNNER_TOOL_CACHE:-$RUNNER_TEMP}")/scopefit/$key/scopefit$exe
  output binary "$binary"
  if [ ! -x "$binary" ]; then
    output key "$key"
    mkdir -p "$GITHUB_WORKSPACE/.scopefit-cache"
    cp "$source_dir/internal/action/cache/action.yml" "$GITHUB_WORKSPACE/.scopefit-cache/"
  fi
}

source_digest() {
  find go.mod go.sum cmd/scopefit internal -name testdata -prune -o -type f ! -name '*_test.go' -exec "${sha256[@]}" {} + |
    LC_ALL=C sort | digest
}

# find_go prints a go that can fetch toolchains, as 1.21 and later can: the job's
# own, else one of those that hosted runners keep off the PATH.
find_go() {
  local go
  for go in go "$(slashed "${RUNNER_TOOL_CACHE:-}")"/go/*/*/bin/go"$exe"; do
    if [ -n "$(GOTOOLCHAIN=local "$go" env GOTOOLCHAIN 2>/dev/null)" ]; then
      echo "$go"
      return
    fi
  done
  return 1
}

build() {
  [ ! -x "$SCOPEFIT_BINARY" ] || return 0
  local go partial=$SCOPEFIT_BINARY.$$
  # The step that removes this folder does not run after a failed build, and the agent would commit it.
  trap 'rm -rf "$GITHUB_WORKSPACE/.scopefit-cache"' EXIT
  go=$(find_go) || fail "This ref has no release, and the runner has no Go that can build one. Install Go 1.21 or later in an earlier step, or set the binary input."
  echo "This ref has no release; building scopefit from source."
  # GOTOOLCHAIN=auto fetches the Go that go.mod asks for into the module cache,
  # which leaves the job's own version and PATH as they were.
  (cd "$source_dir" && env -u GOOS -u GOARCH -u GOFLAGS GOTOOLCHAIN=auto GOWORK=off CGO_ENABLED=0 \
    "$go" build -trimpath -buildvcs=false -ldflags='-s -w' -o "$partial" ./cmd/scopefit) ||
    fail "The build failed (above). It needs Go 1.21 or later and a Go module proxy; or set the binary input."
  mv "$partial" "$SCOPEFIT_BINARY" # In one move: a self-hosted runner's jobs share this folder.
  trap - EXIT # The next step saves the build with it.
  output built true
}

if [ "$1" = build ]; then
  build
elif [ -n "${SCOPEFIT_BINARY:-}" ]; then
  use_supplied
elif [ -n "${SCOPEFIT_RELEASE_URL:-}" ]; then
  use_release "$SCOPEFIT_RELEASE_URL" unpack from_folder "$SCOPEFIT_RELEASE_URL" || use_build
elif [ -n "${SCOPEFIT_REPOSITORY:-}" ] && [ -n "${SCOPEFIT_REF:-}" ]; then
  use_release "$SCOPEFIT_REPOSITORY@$SCOPEFIT_REF" unpack_ref || use_build
else
  use_build
fi
