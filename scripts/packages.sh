# shellcheck shell=bash
# The Debian 12 packages that the scripts need. Sourced, not run.

# shellcheck disable=SC2034
{
  build_packages=(
    g++ cmake ninja-build libboinc-app-dev libcli11-dev libfmt-dev libhwy-dev libspdlog-dev
    nlohmann-json3-dev libgtest-dev python3-pytest
  )
  lint_packages=(clang-format-19 clang-tidy-19 flake8 git mypy shellcheck)
  bench_packages=(libfftw3-dev python3)
}

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so make sure that you have the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "That needs root or sudo." >&2; return 1; }
    as_root=(sudo)
  fi
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3)
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}
