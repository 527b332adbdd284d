# shellcheck shell=bash
# Packages and building, for the scripts that source this. It moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# What the build and the tests need, by Debian's names.
# shellcheck disable=SC2034  # read by the scripts that source this
build_packages=(
  g++
  cmake
  make
  gnuplot-nox
  doctest-dev
  libboost-dev
  libboost-program-options-dev
  libeigen3-dev
  libfmt-dev
  libnlopt-cxx-dev
  libtomlplusplus-dev
  libutf8proc-dev
  nlohmann-json3-dev
)

say() { printf '%s\n' "$*" >&2; }

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
  local missing=() as_root=() package
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "This system has no apt. If the build fails, install its equivalents of: $*"
    return
  fi
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
      return 1
    fi
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || say "Going on with the package lists as they are."
  # Without --no-remove, apt would replace another version of Boost unasked.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-remove --no-install-recommends "${missing[@]}" >&2
}

cores() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

# configure FOLDER [CMAKE_OPTION...]: a folder keeps the generator and the settings that it has.
configure() { cmake --log-level=WARNING -B "$@" >&2; }

# build FOLDER [TARGET...]
build() { cmake --build "$1" --parallel "$(cores)" ${2:+--target} "${@:2}" >&2; }

# build_and_test FOLDER [CTEST_OPTION...]
build_and_test() {
  build "$1"
  ctest --test-dir "$1" --parallel "$(cores)" --output-on-failure --no-tests=error "${@:2}"
}
