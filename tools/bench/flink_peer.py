"""The query in Flink SQL, on a cluster inside this process. Usage: JARS BROKERS TOPIC ANSWER

It runs the job once for each line of input and prints its seconds, so that later jobs find a warm JVM.
"""

import os
import shutil
import sys
import time
from pathlib import Path

import jpype

SETTINGS = {
    "parallelism.default": str(len(os.sched_getaffinity(0))),
    "pipeline.object-reuse": "true",
    "table.local-time-zone": "UTC",
    "rest.bind-address": "127.0.0.1",
    "jobmanager.bind-host": "127.0.0.1",
    "taskmanager.bind-host": "127.0.0.1",
}


def main(jars: str, brokers: str, topic: str, answer: str) -> None:
    jpype.startJVM("-Xmx3g", "-XX:+UseParallelGC", classpath=[f"{jars}/*"])
    settings = jpype.JClass("org.apache.flink.configuration.Configuration").fromMap(SETTINGS)
    tables = jpype.JClass("org.apache.flink.table.api.TableEnvironment").create(settings)
    parts = Path(answer + ".parts")
    tables.executeSql(
        f"""create table readings (ts bigint, sensor string, temp double,
                `at` as to_timestamp_ltz(ts, 3), watermark for `at` as `at` - interval '5' second)
            with ('connector' = 'kafka', 'topic' = '{topic}', 'properties.bootstrap.servers' = '{brokers}',
                  'properties.max.poll.records' = '10000', 'format' = 'json',
                  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset')"""
    )
    tables.executeSql(
        f"""create table totals (`minute` bigint, sensor string, n bigint, mean double)
            with ('connector' = 'filesystem', 'path' = '{parts}', 'format' = 'csv')"""
    )
    for _ in sys.stdin:
        shutil.rmtree(parts, ignore_errors=True)
        began = time.perf_counter()
        job = tables.executeSql(
            """insert into totals
               select unix_timestamp(cast(window_start as string)) / 60, sensor, count(*), avg(temp)
               from table(tumble(table readings, descriptor(`at`), interval '1' minute))
               where temp > 70 group by window_start, window_end, sensor"""
        )
        job.await_()
        seconds = time.perf_counter() - began
        Path(answer).write_bytes(b"".join(part.read_bytes() for part in parts.glob("part-*")))
        print(seconds, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
