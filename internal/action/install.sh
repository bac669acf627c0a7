#!/usr/bin/env bash
# Gets the scopefit binary for action.yml. It runs under macOS's bash 3.2 and Git Bash too.
#
#   find    sets the output "binary": the workflow's own, else the release of the
#           ref in use, else a build. If that build is yet to be made, sets "key" too.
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

download() { curl --fail --silent --location --retry 3 --connect-timeout 20 --max-time 300 --output "$2" "$1"; }

# use_release fails if there is no such release, and exits if there is a bad one.
use_release() {
  local url=${1%/} archive="scopefit_${os}_$arch.tar.gz" dir want
  dir=$(slashed "$RUNNER_TEMP")/scopefit-$(printf '%s' "$url" | digest | cut -c1-16)
  if [ ! -x "$dir/scopefit$exe" ]; then
    mkdir -p "$dir"
    download "$url/checksums.txt" "$dir/checksums.txt" || return 1
    want=$(tr -d '\r' <"$dir/checksums.txt" | awk -v name="$archive" '$2 == name || $2 == "*" name { print tolower($1) }')
    [ -n "$want" ] || return 1
    download "$url/$archive" "$dir/$archive" || return 1
    [ "$(digest <"$dir/$archive")" = "$want" ] ||
      fail "$archive does not match its checksum in $url/checksums.txt, so it was not run. Publish the release again, or use another ref."
    (cd "$dir" && tar -xzf "$archive" "scopefit$exe") || fail "$archive holds no scopefit$exe."
  fi
  output binary "$dir/scopefit$exe"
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
  go=$(find_go) || fail "This ref has no release, and the runner has no Go that can build one. Install Go 1.21 or later in an earlier step, or set the binary input."
  echo "This ref has no release; building scopefit from source."
  # GOTOOLCHAIN=auto fetches the Go that go.mod asks for into the module cache,
  # which leaves the job's own version and PATH as they were.
  (cd "$source_dir" && env -u GOOS -u GOARCH -u GOFLAGS GOTOOLCHAIN=auto GOWORK=off CGO_ENABLED=0 \
    "$go" build -trimpath -buildvcs=false -ldflags='-s -w' -o "$partial" ./cmd/scopefit) ||
    fail "The build failed (above). It needs Go 1.21 or later and a Go module proxy; or set the binary input."
  mv "$partial" "$SCOPEFIT_BINARY" # In one move: a self-hosted runner's jobs share this folder.
  output built true
}

if [ "$1" = build ]; then
  build
elif [ -n "${SCOPEFIT_BINARY:-}" ]; then
  use_supplied
elif [ -n "${SCOPEFIT_RELEASE_URL:-}" ]; then
  use_release "$SCOPEFIT_RELEASE_URL" || use_build
elif [ -n "${SCOPEFIT_REPOSITORY:-}" ] && [ -n "${SCOPEFIT_REF:-}" ]; then
  use_release "$GITHUB_SERVER_URL/$SCOPEFIT_REPOSITORY/releases/download/$SCOPEFIT_REF" || use_build
else
  use_build
fi
