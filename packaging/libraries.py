"""Turns the libraries that executables need into bundled files; see src/platform/bundled_files.h.

Debian has fmt, spdlog, Highway, clFFT and the BOINC API only as shared libraries, which need
libstdc++. A copy of that would be taken by a GPU's driver too, which may need a newer one. So they
get a runtime of their own: the parts of libstdc++.a that they use, under a symbol version that no
driver asks for.
"""

import hashlib
import re
import shutil
import subprocess
from pathlib import Path

# The C library, with the unwinder that it loads itself.
HOSTS_OWN = re.compile(r"ld-linux|lib(c|m|dl|rt|pthread|gcc_s)\.so")
CXX_RUNTIME = "libstdc++.so.6"
# Loaded at run time; see src/apps/linalg/libzip.h.
LIBZIP = "libzip.so.4"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def stow(file: Path, name: str, folder: Path) -> Path:
    """Copies a file into the folder, under the name of a bundled file."""
    digest = hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    return Path(shutil.copyfile(file, folder / f"ebbwork_{digest}_{name}"))


def cxx_imports(file: Path) -> dict[str, str]:
    """The version of each symbol that it takes from libstdc++."""
    listing = output_of("nm", "--dynamic", "--undefined-only", file)
    return dict(re.findall(r"(\S+)@((?:GLIBCXX|CXXABI)_\S+)", listing))


def oldest_glibc(files: list[Path]) -> str:
    versions = re.findall(r"@GLIBC_([\d.]+)", output_of("nm", "--dynamic", *files))
    return str(max(versions, key=lambda version: [int(part) for part in version.split(".")]))


class Libraries:
    """Those of some executables, stowed in `folder`."""

    def __init__(self, executables: list[Path], folder: Path, scratch: Path) -> None:
        self.folder = folder
        self.scratch = scratch
        libzip = output_of("gcc", f"-print-file-name={LIBZIP}").strip()
        found = [(LIBZIP, libzip)]
        found += re.findall(r"(\S+) => (\S+)", output_of("ldd", libzip, *executables))
        self.originals = {name: Path(path) for name, path in found if not HOSTS_OWN.match(name)}
        del self.originals[CXX_RUNTIME]
        self.stowed = {CXX_RUNTIME: stow(self.link_runtime(), "runtime.so", folder)}
        self.bundled_copy_of(LIBZIP)

    def bind(self, file: Path) -> None:
        """Makes a copy of an executable or a library use the bundled files beside it."""
        for symbol in cxx_imports(file):
            output_of("patchelf", "--clear-symbol-version", symbol, file)
        for name in output_of("patchelf", "--print-needed", file).split():
            if not HOSTS_OWN.match(name):
                copy = self.bundled_copy_of(name)
                output_of("patchelf", "--replace-needed", name, copy.name, file)
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", file)

    def bundled_copy_of(self, name: str) -> Path:
        if name not in self.stowed:
            copy = Path(shutil.copyfile(self.originals[name], self.scratch / name))
            # Under its own name, a driver would be given this copy in place of the host's.
            output_of("patchelf", "--set-soname", f"ebbwork_{name}", copy)
            self.bind(copy)
            self.stowed[name] = stow(copy, name, self.folder)
        return self.stowed[name]

    def link_runtime(self) -> Path:
        imports = [cxx_imports(library) for library in self.originals.values()]
        symbols = sorted({symbol for some in imports for symbol in some})
        # The libraries still ask for their old versions to exist.
        versions = sorted({version for some in imports for version in some.values()})
        script = self.scratch / "versions"
        script.write_text(
            f"EBBWORK {{ global: {'; '.join(symbols)}; local: *; }};\n"
            + "".join(f"{version} {{}};\n" for version in versions)
        )
        # The loader keeps one of each "unique" symbol for a whole process, whatever its version.
        weakened = self.scratch / "libstdc++.a"
        original = output_of("g++", "-print-file-name=libstdc++.a").strip()
        output_of("objcopy", "--weaken", original, weakened)
        runtime = self.scratch / "runtime.so"
        flags = f"-Wl,--version-script={script},-Bsymbolic,--gc-sections,--no-undefined"
        # Its references to the C library are weak now too, so they do not count as a need.
        flags += ",--no-as-needed"
        archive = ["-Wl,--whole-archive", str(weakened), "-Wl,--no-whole-archive"]
        output_of("gcc", "-shared", "-shared-libgcc", "-s", flags, "-o", runtime, *archive, "-lm")
        return runtime
