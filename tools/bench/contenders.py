"""Each way to answer the query, and how one run of it is timed."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from workloads import PARTITIONS, Workload

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int = 0  # 0 if it is not known.


@dataclass(frozen=True)
class Contender:
    name: str
    run: Callable[[], Run]
    answers: bool = True


@dataclass(frozen=True)
class Arena:
    """One workload, as a topic of its name and as a file."""

    workload: Workload
    brokers: str
    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / "messages.jsonl"

    @property
    def schema(self) -> Path:
        return self.folder / "reading.avsc"

    @property
    def answer(self) -> Path:
        return self.folder / "answer.csv"


def finished(*command: object) -> tuple[Run, str]:
    """From the start of the process to its end, and what it printed."""
    # A child of this process would count this one's memory as its own.
    words = ["/usr/bin/time", "--format", "\\n%M", *map(str, command)]
    began = time.perf_counter()
    process = subprocess.run(words, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{process.stderr}")
    return Run(time.perf_counter() - began, int(process.stderr.split()[-1]) * 1024), process.stdout


def timed(*command: object) -> Run:
    return finished(*command)[0]


def pipeline(arena: Arena, source: str, params: dict[str, object]) -> Path:
    """The query. Only the window draws its plot."""
    field = arena.workload.field
    window = {
        "time": "ts",
        "size": "1m",
        "by": [f"{field('sensor')} as sensor"],
        "select": ["count(*) as n", f"avg({field('temp')}) as mean"],
    }
    answer = {"select": ["epoch(window_start) / 60 as m"], "keep": ["m", "sensor", "n", "mean"]}
    stages: list[tuple[str, list[str], object]] = [
        (source, [], params),
        ("filter", [source], {"where": f"{field('temp')} > 70"}),
        ("window", ["filter"], window),
        ("time_series", ["window"], {"value": "mean", "by": "sensor"}),
        ("compute", ["window"], answer),
        ("write_file", ["compute"], {"path": str(arena.folder / "headed.csv")}),
    ]
    wired = [{"id": kind, "type": kind, "inputs": inputs, "params": own} for kind, inputs, own in stages]
    path = arena.folder / f"{source}.json"
    path.write_text(json.dumps({"millrace": 1, "stages": wired}))
    return path


def topic_pipeline(arena: Arena) -> Path:
    params: dict[str, object] = {"topic": arena.workload.name, "brokers": arena.brokers, "until": "end"}
    return pipeline(arena, "kafka", params | ({"schema": str(arena.schema)} if arena.workload.avro else {}))


def take_answer(arena: Arena) -> None:
    headed = arena.folder / "headed.csv"
    with arena.answer.open("w") as out:
        subprocess.run(["tail", "-n", "+2", headed], stdout=out, check=True)
    headed.unlink()


def millrace(arena: Arena, from_file: bool = False) -> Contender:
    path = pipeline(arena, "file", {"path": str(arena.file)}) if from_file else topic_pipeline(arena)

    def run() -> Run:
        result = timed(BUILD / "millrace", "run", path, "--device", "cpu")
        take_answer(arena)
        return result

    return Contender("Millrace, from the file" if from_file else "Millrace", run)


def in_the_window(arena: Arena) -> Contender:
    def run() -> Run:
        whole, seconds = finished(BUILD / "window_bench", "read", topic_pipeline(arena))
        take_answer(arena)
        return Run(float(seconds), whole.peak_bytes)

    return Contender("Millrace, in the window", run)


def discarding(arena: Arena, with_mimalloc: bool = False) -> Contender:
    program = BUILD / ("kafka_drain_mimalloc" if with_mimalloc else "kafka_drain")
    words = [program, arena.brokers, arena.workload.name, PARTITIONS, arena.workload.messages]
    name = "librdkafka with mimalloc, only discarding" if with_mimalloc else "librdkafka, only discarding"
    return Contender(name, lambda: timed(*words), answers=False)


def polars(arena: Arena) -> Contender:
    shape = "nested" if arena.workload.nested else "flat"
    words = [arena.brokers, arena.workload.name, arena.workload.messages, shape, arena.answer]
    return Contender(
        "confluent-kafka and Polars", lambda: timed(sys.executable, HERE / "polars_peer.py", *words)
    )


def kcat(arena: Arena) -> Contender:
    script = """kcat -b "$1" -C -t "$2" -e -q |
        jq -r 'select(.temp > 70) | "\\(.ts / 60000 | floor),\\(.sensor) \\(.temp)"' |
        awk '{ n[$1]++; sum[$1] += $2 }
             END { for (k in n) printf "%s,%d,%.9f\\n", k, n[k], sum[k] / n[k] }' >"$3"
    """
    words = [arena.brokers, arena.workload.name, arena.answer]
    return Contender(
        "kcat, jq and awk", lambda: timed("bash", "-o", "pipefail", "-c", script, "kcat", *words)
    )


def duckdb(arena: Arena) -> Contender:
    sql = f"copy ({arena.workload.query(arena.file)}) to '{arena.answer}' (header false)"
    script = (
        "import duckdb, sys; duckdb.execute('set enable_progress_bar = false'); duckdb.execute(sys.argv[1])"
    )
    return Contender("DuckDB, from the file", lambda: timed(sys.executable, "-c", script, sql))


def flink(arena: Arena, jars: Path, cleanup: ExitStack) -> Contender:
    """Runs the job once, to warm the JVM up. It then idles between its turns."""
    log = arena.folder.parent / "flink.log"
    command = [sys.executable, HERE / "flink_peer.py", jars, arena.brokers, arena.workload.name, arena.answer]
    process = cleanup.enter_context(
        subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=cleanup.enter_context(log.open("w")),
            text=True,
        )
    )
    cleanup.callback(process.kill)

    def run() -> Run:
        assert process.stdin is not None and process.stdout is not None
        print(file=process.stdin, flush=True)
        return Run(float(process.stdout.readline() or sys.exit(f"Flink failed. See {log}.")))

    run()
    return Contender("Flink SQL, warmed up", run)
