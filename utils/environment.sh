# shellcheck shell=bash
# Sourced by the other scripts: sets root, build and llvm, and defines helpers.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${BUILD_DIR:-$root/build}
[[ $build == /* ]] || build=$PWD/$build

fail() {
  echo "$(basename "$0"): error: $*" >&2
  exit 2
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints an entry of the build folder's CMake cache, or nothing.
cached() {
  [[ ! -f $build/CMakeCache.txt ]] || sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"
}

# LLVM 22, unless this release of Debian or Ubuntu has only 19.
default_llvm() {
  if command -v apt-cache >/dev/null && ! is_installed llvm-22-dev; then
    if [[ -z $(apt-cache pkgnames llvm-22-dev) ]] && ! is_installed llvm-19-dev; then
      as_root apt-get update -qq >&2
    fi
    [[ -n $(apt-cache pkgnames llvm-22-dev) ]] || { echo 19 && return; }
  fi
  echo 22
}

llvm=${LLVM_VERSION:-$(cached LLVM_VERSION)}
llvm=${llvm:-$(default_llvm)}
[[ $llvm == 22 || $llvm == 19 ]] || fail "LLVM_VERSION is '$llvm'; Seedpoint supports 22 and 19"
export LLVM_VERSION=$llvm BUILD_DIR=$build
