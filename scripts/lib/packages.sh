# shellcheck shell=bash
# What each purpose of scripts/setup needs.

# Debian's names.
system_packages() {
  case $1 in
    build)
      echo g++ cmake ninja-build python3 libvulkan-dev spirv-headers spirv-tools glslang-dev \
        glslang-tools libcli11-dev libtomlplusplus-dev nlohmann-json3-dev libxxhash-dev libstb-dev \
        libfmt-dev zlib1g-dev libspirv-cross-c-shared-dev
      ;;
    demo) echo mesa-vulkan-drivers fonts-dejavu-core ;;
    test)
      echo libgtest-dev mesa-vulkan-drivers vulkan-validationlayers vulkan-tools xvfb \
        xauth binutils fonts-dejavu-core man-db bash-completion zsh fish bubblewrap
      ;;
    browser) echo chromium chromium-common ;;
    32-bit | 32-bit-test) echo g++-multilib ;;
    # Debian's GCC for arm64 would remove gcc-multilib.
    arm64 | arm64-test) echo clang lld llvm qemu-user ;;
    package) echo dpkg-dev file ;;
    package-check) echo debootstrap ;;
    clients)
      echo mesa-vulkan-drivers libgl1-mesa-dri libglx-mesa0 xvfb xauth python3-pil vulkan-tools \
        gfxreconstruct piglit glmark2-x11 ffmpeg vkd3d-demos
      ;;
    direct3d) echo mesa-vulkan-drivers xvfb xauth wine wine64 gcc-mingw-w64-x86-64-win32 ;;
    d3d12-suite) echo mesa-vulkan-drivers libvkd3d-dev dpkg-dev ;;
    bench) echo libbenchmark-dev ;;
    dev) echo clang lld ccache ;;
    sanitizers) echo clang lld libclang-rt-dev llvm ;;
    lint) echo clang-format-14 shellcheck mypy git ;;
    *) return 1 ;;
  esac
}

# Debian's, for i386. They are unpacked and not installed: spirv-tools would remove the system's.
i386_packages() {
  case $1 in
    32-bit) echo spirv-tools ;;
    32-bit-test) echo spirv-tools libvulkan1 mesa-vulkan-drivers ;;
  esac
}

# Debian's, for arm64. They too are unpacked.
arm64_packages() {
  local package
  case $1 in
    arm64 | arm64-test)
      printf '%s ' libstdc++-"$(g++ -dumpversion)"-dev
      for package in $(system_packages build); do
        case $package in
          g++ | cmake | ninja-build | python3) ;;
          *) printf '%s ' "$package" ;;
        esac
      done
      ;;&
    arm64-test) printf '%s ' libvulkan1 mesa-vulkan-drivers ;;
  esac
}

# From conda-forge, for the tests' second stack.
current_packages() {
  case $1 in
    test)
      echo mesa-lavapipe=26.2.3 libvulkan-loader=1.4.341 vulkan-validation-layers=1.4.341 \
        spirv-tools=2026.2 glslang=16.6.0
      ;;
  esac
}

# Debian 12 has no ruff, and its clang-tidy spends most of its time in the system's headers.
lint_packages() { echo clang-tools=22.1.0 clang-22=22.1.0 ruff=0.16.9; }
