# shellcheck shell=bash
# The Debian 12 packages that the scripts need. Sourced, not run.

# shellcheck disable=SC2034
{
  library_packages=(
    libboinc-app-dev libclfft-dev libcli11-dev libexpat1-dev libfftw3-dev libfmt-dev libgmock-dev
    libgtest-dev libhwloc-dev libhwy-dev libspdlog-dev libsqlite3-dev libutfcpp-dev libxxhash-dev
    libzip-dev nlohmann-json3-dev ocl-icd-opencl-dev
  )
  build_packages=(g++ cmake lowdown ninja-build python3-pytest "${library_packages[@]}")
  binding_packages=(python3-dev ruby)
  aarch64_packages=(g++-aarch64-linux-gnu qemu-user-static)
  test_packages=(
    libblis4-serial locales mount patchelf pocl-opencl-icd python3-numpy python3-pytest-timeout
    dbus-daemon python3-jeepney tmux pkgconf python3-pip python3-scipy
  )
  slow_test_packages=(libfaketime oclgrind strace)
  gpu_compiler_packages=(clang-19 libclc-19 rocm-device-libs)
  rusticl_packages=(
    libclang-common-15-dev libclang-cpp15 libclc-15 libdrm-amdgpu1 libdrm-nouveau2 libdrm-radeon1
    libelf1 libllvmspirvlib15 libsensors5
  )
  test_host_packages=(debootstrap e2fsprogs qemu-system-x86)
  fuzz_packages=(clang-19 libclang-rt-19-dev)
  bundle_packages=(patchelf python3)
  deb_packages=(dpkg-dev file)
  boinc_client_packages=(libcurl4 libx11-6 libxss1)
  slurm_packages=(iproute2 libdbus-1-3 libjson-c5 liblz4-1 libmunge2 libnuma1 libreadline8)
  lint_packages=(
    clang-format-19 clang-tidy-19 clang-tools-19 flake8 git libeigen3-dev mypy python3-numpy
    rubocop shellcheck
  )
  bench_packages=(libblis4-serial libeigen3-dev libopenblas0-serial python3-numpy pocl-opencl-icd)
}

apt_as_root() {
  local as_root=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "That needs root or sudo." >&2; return 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3 "$@"
}

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so make sure that you have the equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  apt_as_root update
  apt_as_root install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# unpack_package NAME FOLDER puts a package's files there, without installing it.
unpack_package() {
  local folder name=$1
  folder=$(mktemp -d)
  download() { (cd "$folder" && apt-get -qq -o APT::Sandbox::User=root download "$name"); }
  download || { apt_as_root update && download; }
  mkdir -p "$2"
  dpkg-deb --extract "$folder"/*.deb "$2"
  rm -r "$folder"
}

# Puts Debian's BOINC client in build/boinc-client/. Installing its package would start a service.
unpack_boinc_client() {
  if command -v boinc >/dev/null || ! command -v apt-get >/dev/null; then return; fi
  install_packages "${boinc_client_packages[@]}"
  [[ -x build/boinc-client/usr/bin/boinc ]] || unpack_package boinc-client build/boinc-client
}

# Puts Debian's Slurm in build/slurm/. Installing its packages would start services.
unpack_slurm() {
  if [[ -d build/slurm ]] || ! command -v apt-get >/dev/null; then return; fi
  install_packages "${slurm_packages[@]}"
  local name
  for name in slurm-client slurm-wlm-basic-plugins slurmctld slurmd; do
    unpack_package "$name" build/slurm.part || return
  done
  mv build/slurm.part build/slurm
}

# Puts three more OpenCL implementations in build/drivers/, where no other program finds them.
fetch_opencl_drivers() {
  local folder=$PWD/build/drivers
  if command -v apt-get >/dev/null; then
    install_packages "${rusticl_packages[@]}"
    [[ -d $folder/rusticl ]] || unpack_package mesa-opencl-icd "$folder/rusticl"
  fi
  if ! command -v micromamba >/dev/null; then
    echo "Intel's OpenCL runtime and PoCL 7 come from conda-forge, and need micromamba." >&2
    return
  fi
  local create=(micromamba create --quiet --yes --override-channels --channel conda-forge)
  [[ -d $folder/pocl7 ]] || "${create[@]}" --prefix "$folder/pocl7" 'pocl-cpu=7' || return
  [[ -d $folder/intel || $(uname -m) != x86_64 ]] ||
    "${create[@]}" --prefix "$folder/intel" intel-opencl-rt
}

# Puts the libraries for 64-bit Arm in build-aarch64/sysroot/, and changes nothing in the system.
unpack_aarch64_libraries() {
  local root=$PWD/build-aarch64/sysroot folder file target
  [[ ! -d $root ]] || return 0
  folder=$(mktemp -d)
  mkdir -p "$folder"/{lists,archives}/partial "$root.part"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$folder" -o Dir::State::status=/dev/null -o Dir::Cache="$folder"
    -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3)
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends libc6-dev "${library_packages[@]}"
  for file in "$folder"/archives/*.deb; do dpkg-deb --extract "$file" "$root.part"; done
  # An absolute link would lead out of it.
  find "$root.part" -lname '/*' | while read -r file; do
    target=$(readlink "$file")
    ln -sfnr "$root.part$target" "$file"
  done
  mv "$root.part" "$root"
  rm -r "$folder"
}
