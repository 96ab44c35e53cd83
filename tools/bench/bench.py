"""Runs one query through Millrace and its peers, against a real Kafka broker, and checks every answer."""

import argparse
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import avro_topic
import contenders
import duckdb
import report
import window
from contenders import BUILD, Arena, Contender
from workloads import PARTITIONS, workloads, wrong_rows

BROKER = contenders.HERE.parent / "kafka_broker.sh"
FOLDER = BUILD / "bench"


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def field_of(arena: Arena, flink: Path, cleanup: ExitStack) -> list[Contender]:
    field = [
        contenders.millrace(arena),
        contenders.discarding(arena),
        contenders.discarding(arena, with_mimalloc=True),
    ]
    if arena.workload.name in ("tenth", "avro"):
        return field
    field += [contenders.polars(arena)]
    if arena.workload.name == "main":
        field += [
            contenders.kcat(arena),
            contenders.flink(arena, flink, cleanup),
            contenders.in_the_window(arena),
        ]
    return [*field, contenders.millrace(arena, from_file=True), contenders.duckdb(arena)]


def produce(arena: Arena) -> float:
    """Writes the file and the topic. Returns the mean size of a message."""
    workload = arena.workload
    say(f"{workload.title}: writing {workload.messages:,} messages")
    workload.write(arena.file)
    if workload.avro:
        return avro_topic.produce(arena.file, arena.brokers, workload.name, arena.schema) / workload.messages
    words = [BUILD / "millrace", "produce", workload.name, arena.file, "--key", workload.field("sensor")]
    contenders.timed(*words, "-b", arena.brokers, "--partitions", PARTITIONS)
    return arena.file.stat().st_size / workload.messages - 1


def measure(arena: Arena, runs: int, flink: Path) -> report.Results:
    """Contenders take turns, so that a slow spell of the machine falls on all of them."""
    expected = arena.folder / "expected.csv"
    duckdb.execute(f"copy ({arena.workload.query(arena.file)}) to '{expected}' (header false)")
    results: report.Results = {}
    with ExitStack() as cleanup:
        for contender in field_of(arena, flink, cleanup) * runs:
            arena.answer.unlink(missing_ok=True)
            run = contender.run()
            if contender.answers and (wrong := wrong_rows(arena.answer, expected)):
                sys.exit(f"{contender.name} differs from DuckDB in {wrong} rows. See {arena.folder}.")
            say(f"  {contender.name}: {run.seconds:.2f} s")
            results.setdefault(contender.name, []).append(run)
    return results


def main() -> None:
    names = [workload.name for workload in workloads(0)] + ["window"]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--flink", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--messages", type=int, default=10_000_000, help="of the main workload")
    parser.add_argument("--runs", type=int, default=3, help="of each contender")
    parser.add_argument("--only", choices=names, action="append", help="a workload; all by default")
    args = parser.parse_args()
    if args.messages < 1_000 or args.runs < 1:
        parser.error("it takes at least 1,000 messages and one run")

    duckdb.execute("set enable_progress_bar = false")
    subprocess.run([BROKER, "start", FOLDER / "kafka"], check=True, stdout=subprocess.DEVNULL)
    with ExitStack() as cleanup:
        cleanup.callback(lambda: subprocess.run([BROKER, "stop", FOLDER / "kafka"], check=True))
        cleanup.enter_context(window.display())
        address = FOLDER / "kafka/address"
        brokers = address.read_text().strip() if address.exists() else sys.exit(1)
        for workload in workloads(args.messages):
            if workload.name not in (args.only or names):
                continue
            arena = Arena(workload, brokers, FOLDER / workload.name)
            arena.folder.mkdir(exist_ok=True)
            message_bytes = produce(arena)
            results = measure(arena, args.runs, args.flink)
            print(report.table(workload, message_bytes, results), flush=True)
            report.chart(workload, results, FOLDER / f"{workload.name}.png")
            shutil.rmtree(arena.folder)
        if "window" in (args.only or names):
            say("The window: starting, plotting and idling")
            print(report.figures("The window", window.measure(brokers, args.runs)), flush=True)
    say(f"The charts are in {FOLDER}.")


if __name__ == "__main__":
    main()
