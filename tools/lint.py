"""Runs clang-format, clang-tidy, shellcheck, ruff and mypy over the checkout.

clang-tidy is the slow one, so a file is skipped when the hash of its text, its includes, its
compiler flags and the configuration has been found clean before.
"""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout


def passes(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def includes_by_object() -> dict[str, list[Path]]:
    """The project's own files that each object was compiled from, as Ninja recorded them."""
    found: dict[str, list[Path]] = {}
    current: list[Path] = []
    for line in output_of("ninja", "-C", str(BUILD), "-t", "deps").splitlines():
        if line.startswith(" "):
            path = Path(os.path.normpath(BUILD / line.strip()))
            if path.is_relative_to(ROOT) and not path.is_relative_to(BUILD):
                current.append(path)
        elif line:
            current = found.setdefault(line.split(":")[0], [])
    return found


def clang_flags(entry: dict[str, str]) -> list[str]:
    """The flags of a g++ or nvcc command that clang understands."""
    words = shlex.split(entry["command"])
    flags = ["-std=c++20", "-w"]
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word.startswith(("-D", "-I", "-isystem=")) or word == "-fPIC":
            flags.append(word.replace("-isystem=", "-isystem"))
        elif word == "-isystem":
            flags += [word, following]
    if entry["file"].endswith(".cu"):
        nvcc = next(Path(word) for word in words if word.endswith("nvcc"))
        toolkit = next(nvcc.parent.parent.glob("targets/*"), nvcc.parent.parent)
        flags += ["-xcuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={nvcc.parent.parent}"]
        flags += ["-isystem", str(toolkit / "include"), "-idirafter", str(ROOT / "tools/lint-include")]
    return flags


@functools.cache
def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def tidy(clang: Path, cache: Path, files: list[str]) -> bool:
    includes = includes_by_object()
    entries = {entry["file"]: entry for entry in json.loads((BUILD / "compile_commands.json").read_text())}
    cache.mkdir(parents=True, exist_ok=True)

    def check(name: str) -> bool:
        entry = entries.get(str(ROOT / name))
        if entry is None:
            print(f"{name}: no target compiles this file, so it cannot be checked")
            return False
        words = shlex.split(entry["command"])
        flags = clang_flags(entry)
        key = hashlib.sha256(" ".join([str(clang), *flags]).replace(str(ROOT), "").encode())
        for path in sorted({ROOT / name, ROOT / ".clang-tidy", *includes[words[words.index("-o") + 1]]}):
            key.update(digest(path))
        marker = cache / key.hexdigest()
        if marker.exists():
            return True
        command = [str(clang / "clang-tidy"), "--quiet", name, "--", *flags]
        result = subprocess.run(command, cwd=ROOT, check=False, capture_output=True, text=True)
        if result.returncode == 0:
            marker.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return all(list(pool.map(check, files)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", type=Path, required=True, help="the folder with clang's tools")
    parser.add_argument("--cache", type=Path, required=True, help="where clean files are remembered")
    parser.add_argument("--fix", action="store_true", help="only reformat")
    parser.add_argument("paths", nargs="*", help="files or folders; all by default")
    args = parser.parse_args()

    listed = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *args.paths)
    files = sorted({name for name in listed.splitlines() if (ROOT / name).is_file()})
    cpp = [name for name in files if name.endswith((".cpp", ".h", ".cu", ".cuh"))]
    python = [name for name in files if name.endswith(".py")]
    shell = [name for name in files if name.endswith(".sh") or name in ("dev", ".ci/run")]
    formatter = str(args.clang / "clang-format")
    module = [sys.executable, "-m"]

    steps = [("clang-format", [formatter, "-i"], cpp), ("ruff format", [*module, "ruff", "format"], python)]
    if not args.fix:
        steps = [
            ("clang-format", [formatter, "--dry-run", "-Werror"], cpp),
            ("shellcheck", ["shellcheck", "-x"], shell),
            ("ruff format", [*module, "ruff", "format", "--check"], python),
            ("ruff", [*module, "ruff", "check"], python),
            ("mypy", [*module, "mypy"], python),
        ]
    failed = [name for name, command, paths in steps if paths and not passes(*command, *paths)]
    # Only NVRTC compiles the lessons' kernels, and some are wrong on purpose.
    compiled = [name for name in cpp if name.endswith((".cpp", ".cu")) and not name.startswith("resources/")]
    if not args.fix and not tidy(args.clang, args.cache, compiled):
        failed.append("clang-tidy")
    print(f"lint: {', '.join(failed)} failed" if failed else f"lint: {len(cpp + python + shell)} files done")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
