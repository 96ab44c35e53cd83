"""Makes a .deb of a build with MILLRACE_PORTABLE. Usage: BUILD_FOLDER CONDA_PREFIX

The libraries that come from the conda environment go into the package, with their licences. NVIDIA's
shared libraries never do.
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

HOME = Path("/usr/lib/millrace")
# Loaded on first use, so ldd does not list them.
LOADED_LATER = ["libonnxruntime.so.1", "sasl2/libgssapiv2.so.3"]
# Conda packages whose code is compiled into the program.
BUILT_IN = ["cli11", "nlohmann_json", "msgpack-cxx", "cuda-cudart-static_linux-64", "cuda-cccl_linux-64"]
# What dpkg-shlibdeps cannot see.
DEPENDS = ["qt6-qpa-plugins", "libsecret-1-0", "fonts-inter", "fonts-jetbrains-mono", "ca-certificates"]
CONTROL = """Package: millrace
Version: {version}
Architecture: {architecture}
Maintainer: The Millrace project
Installed-Size: {kibibytes}
Depends: {depends}
Recommends: python3-pip
Section: devel
Priority: optional
Description: workbench for live Kafka data
 Pick a topic, wire processing stages on a canvas, run them on a CUDA GPU or
 the CPU, and watch results, throughput and lag as they happen.
 .
 NVIDIA's libraries are not included: `millrace doctor` gives the command that
 installs them.
"""

Package = dict[str, Any]


def output(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(programs: list[Path], prefix: Path) -> list[Path]:
    """Those from the environment, by the names under which they are looked for."""
    later = [prefix / "lib" / name for name in LOADED_LATER]
    paths = re.findall(r"=> (/.*) \(0x", output("ldd", *programs, *later))
    needed = {Path(os.path.normpath(path)) for path in paths}
    found = sorted({path for path in needed if path.is_relative_to(prefix)} | set(later))
    if nvidia := [
        path.name for path in found if re.match(r"lib(nvrtc|cudnn|cublas|cufft|cudart)", path.name)
    ]:
        sys.exit(f"package: {', '.join(nvidia)} must not be linked")
    return found


def relocated(data: bytes, prefix: Path) -> bytes:
    """Conda writes its prefix into libraries, for certificates and plugins. This puts the package's."""
    old, new = bytes(prefix), bytes(HOME)
    if len(old) < len(new):
        sys.exit(f"package: the environment's path must be at least {len(new)} bytes long")
    return re.sub(
        re.escape(old) + b"[^\0]*", lambda text: text[0].replace(old, new).ljust(len(text[0]), b"\0"), data
    )


def bundle(libraries: list[Path], prefix: Path, home: Path) -> None:
    for library in libraries:
        copy = home / library.relative_to(prefix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(relocated(library.read_bytes(), prefix))
        output("strip", "--strip-unneeded", copy)
    (home / "lib/sasl2/libgssapiv2.so").symlink_to("libgssapiv2.so.3")
    (home / "ssl").mkdir()
    for name in ("cert.pem", "cacert.pem"):
        (home / "ssl" / name).symlink_to("/etc/ssl/certs/ca-certificates.crt")


def packages_with(libraries: list[Path], prefix: Path) -> list[Package]:
    files = {str(library.resolve().relative_to(prefix.resolve())) for library in libraries}
    packages: list[Package] = [
        json.loads(path.read_text()) for path in sorted(prefix.glob("conda-meta/*.json"))
    ]
    return [package for package in packages if package["name"] in BUILT_IN or files & set(package["files"])]


def write_notices(packages: list[Package], prefix: Path, docs: Path) -> None:
    lines = [
        "Millrace is free software under the GNU General Public License, version 3 or later: see LICENSE.",
        "It contains NVIDIA's NVTX (Apache-2.0 WITH LLVM-exception) and these builds from conda-forge.",
        "Their licence texts are in licences/, and each one's recipe there names its source code.",
        "",
    ]
    for package in packages:
        info = Path(package["extracted_package_dir"]) / "info"
        target = docs / "licences" / package["name"]
        if not info.is_dir():
            sys.exit(f"package: the licence of {package['name']} has left conda's cache. Install it again.")
        target.mkdir(parents=True)
        if (info / "licenses").is_dir():
            shutil.copytree(info / "licenses", target, dirs_exist_ok=True)
        for name in package["files"]:
            if name.startswith("share/licenses/"):
                shutil.copyfile(prefix / name, target / Path(name).name)
        if not any(target.iterdir()):
            sys.exit(f"package: {package['name']} comes with no licence text")
        for recipe in ("recipe/meta.yaml", "recipe/recipe.yaml"):
            if (info / recipe).exists():
                shutil.copyfile(info / recipe, target / "recipe.yaml")
        lines.append(f"{package['name']} {package['version']}: {package['license']}")
    (docs / "copyright").write_text("\n".join(lines) + "\n")


def depends_of(root: Path, home: Path) -> list[str]:
    work = root.with_name("shlibdeps")
    (work / "debian").mkdir(parents=True, exist_ok=True)
    (work / "debian/control").write_text("Source: millrace\n\nPackage: millrace\nArchitecture: any\n")
    binaries = [home / "millrace", *home.glob("*.so")]
    said = output(
        "dpkg-shlibdeps",
        "-O",
        "--warnings=0",
        "--ignore-missing-info",
        f"-l{home}/lib",
        *binaries,
        folder=work,
    )
    return said.strip().removeprefix("shlibs:Depends=").split(", ") + DEPENDS


def main(build: Path, prefix: Path) -> None:
    os.umask(0o022)
    root = build / "deb/root"
    shutil.rmtree(root.parent, ignore_errors=True)
    (root / "DEBIAN").mkdir(parents=True)
    output("env", f"DESTDIR={root}", "cmake", "--install", build, "--prefix", "/usr", "--strip")
    home = root / HOME.relative_to("/")
    output("strip", "--strip-debug", home / "libmillrace_simulator.a")
    libraries = libraries_of([build / "millrace", *build.glob("millrace_*.so")], prefix)
    bundle(libraries, prefix, home)
    write_notices(packages_with(libraries, prefix), prefix, root / "usr/share/doc/millrace")
    manual = root / "usr/share/man/man1/millrace.1"
    manual.with_suffix(".1.gz").write_bytes(gzip.compress(manual.read_bytes(), mtime=0))
    manual.unlink()
    for path in (root / "usr/share").rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)

    version = output(build / "millrace", "--version").split()[1]
    architecture = output("dpkg", "--print-architecture").strip()
    kibibytes = output("du", "-sk", "--apparent-size", root).split()[0]
    depends = ", ".join(depends_of(root, home))
    control = CONTROL.format(version=version, architecture=architecture, kibibytes=kibibytes, depends=depends)
    (root / "DEBIAN/control").write_text(control)
    deb = build / f"millrace_{version}_{architecture}.deb"
    output("dpkg-deb", "--root-owner-group", "-Zzstd", "-z15", "--build", root, deb)
    print(f"{deb}: {deb.stat().st_size / 1e6:.0f} MB, {int(kibibytes) * 1024 / 1e6:.0f} MB installed")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]))
