"""Builds the parsers with libFuzzer, AddressSanitizer and UBSan, and runs each target of tests/fuzz/.

Only the parsers are compiled again. The rest comes from the ordinary build, which must be up to date.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lint import BUILD, ROOT, clang_flags

WORK = BUILD / "fuzz"
PROGRAM = WORK / "fuzzer"
PARSERS = re.compile(
    r"tests/fuzz/(?!seeds_main)|kernels/(json/|cpu/json)"
    r"|pipeline/(capture|formats|files|images|text|stages/text|expr/syntax|kafka/security|kafka/clusters)/"
    r"|pipeline/(kafka/(settings|read_range)|graph/pipeline_file|models/(labels|filters)|kernel/sign)"
)
SANITIZE = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize=vptr", "-fno-sanitize-recover=all"]
# No clock, no earlier corpus, and no hints from comparisons, whose operands may be addresses.
REPEATABLE = ["-seed=1", "-runs=20000", "-reload=0", "-use_cmp=0", "-use_memmem=0"]


def build(compiler: list[str]) -> None:
    def compile_one(entry: dict[str, str]) -> str:
        name = str(Path(entry["file"]).relative_to(ROOT))
        output = str(WORK / "objects" / (name.replace("/", "-") + ".o"))
        flags = [*clang_flags(entry), *SANITIZE, "-O1", "-gline-tables-only", "-D_GLIBCXX_ASSERTIONS"]
        subprocess.run(
            ["ccache", *compiler, *flags, "-c", entry["file"], "-o", output], cwd=BUILD, check=True
        )
        return output

    (WORK / "objects").mkdir(parents=True, exist_ok=True)
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    chosen = [entry for entry in entries if PARSERS.match(os.path.relpath(entry["file"], ROOT))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_one, chosen))
    link = subprocess.check_output(["ninja", "-t", "commands", "-s", "fuzz_seeds"], cwd=BUILD, text=True)
    libraries = [word for word in shlex.split(link) if re.search(r"^-(l|L|Wl,)|\.(a|so[.\d]*)$", word)]
    subprocess.run([*compiler, *SANITIZE, *objects, *libraries, "-o", str(PROGRAM)], cwd=BUILD, check=True)


def fuzz(name: str, seconds: int | None) -> bool:
    corpus = WORK / ("corpus" if seconds else "scratch") / name
    corpus.mkdir(parents=True, exist_ok=True)
    limits = ["-timeout=60", "-rss_limit_mb=4096", "-max_len=4096"]
    limits += [f"-max_total_time={seconds}"] if seconds else REPEATABLE
    result = subprocess.run(
        [
            str(PROGRAM),
            *limits,
            f"-artifact_prefix={WORK}/{name}-",
            str(corpus),
            str(WORK / "seeds" / name),
        ],
        env={**os.environ, "MILLRACE_FUZZ_TARGET": name, "ASAN_OPTIONS": "allow_addr2line=1"},
        check=False,
        capture_output=True,
        text=True,
        errors="replace",
    )
    lines = result.stderr.splitlines()
    if result.returncode == 0:
        print(f"{name}: {lines[-1]}", flush=True)
    else:
        report = [line[:300] for line in lines if not re.match(r"#\d+\t|INFO:|\tNEW_FUNC", line)]
        print(f"{name}: failed", *report[:40], *report[40:][-3:], sep="\n  ", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", type=Path, required=True, help="the folder with clang")
    parser.add_argument("--seconds", type=int, help="explore at random for this long with each target")
    parser.add_argument("targets", nargs="*", help="all by default")
    args = parser.parse_args()

    for stale in ("seeds", "scratch"):
        shutil.rmtree(WORK / stale, ignore_errors=True)
    subprocess.run([str(BUILD / "fuzz_seeds"), str(WORK / "seeds")], check=True)
    known = sorted(folder.name for folder in (WORK / "seeds").iterdir())
    if unknown := set(args.targets) - set(known):
        parser.error(f"no target {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    build([str(args.clang / "clang++-22"), "--no-default-config"])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda name: fuzz(name, args.seconds), args.targets or known))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
