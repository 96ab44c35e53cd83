"""The benchmark's messages, and the answer that every contender must give for them.

The query keeps the readings above 70 degrees, and gives their count and mean by sensor and minute.
"""

from dataclasses import dataclass
from pathlib import Path

import duckdb

PARTITIONS = 6
START_MILLIS = 1_767_225_600_000
SPAN_MILLIS = 3_600_000


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    messages: int
    keys: int = 1_000
    nested: bool = False
    avro: bool = False

    def field(self, name: str) -> str:
        """Where a message has `ts`, `sensor` or `temp`."""
        parents = {"sensor": "device.", "temp": "reading."} if self.nested else {}
        return parents.get(name, "") + name

    def write(self, path: Path) -> None:
        """As JSON lines, the same on every machine."""
        ts = f"{START_MILLIS} + i * {SPAN_MILLIS} // {self.messages} as ts"
        sensor = f"printf('s-%07d', (hash(i) % {self.keys})::bigint)"
        temp = "(5000 + hash(i, 1) % 4000) / 100"
        rest = """printf('plant-%d', (hash(i, 2) % 4)::int) as site, (hash(i, 3) % 1000) / 1000 as vibration,
                  'ok' as status, i as seq, '2.4.1' as fw"""
        columns = f"{ts}, {sensor} as sensor, {temp} as temp, {rest}"
        if self.nested:
            columns = f"""{ts}, {{'model': 'TX-200', 'serial': md5(i::text), 'sensor': {sensor}}} as device,
                [{{'hop': k, 'host': printf('gateway-%d.plant.internal', k), 'trace': md5((i + k)::text),
                   'millis': (hash(i, k) % 9000) / 100}} for k in range(7)] as route,
                {{'unit': 'celsius', 'temp': {temp}}} as reading, {rest}"""
        duckdb.execute(f"copy (select {columns} from range({self.messages}) t(i)) to '{path}' (format json)")

    def query(self, path: Path) -> str:
        """DuckDB's SQL over that file."""
        if self.nested:
            columns = "{ts: 'bigint', device: 'struct(sensor text)', reading: 'struct(temp double)'}"
        else:
            columns = "{ts: 'bigint', sensor: 'text', temp: 'double'}"
        sensor, temp = self.field("sensor"), self.field("temp")
        return f"""select ts // 60000 as minute, {sensor} as sensor, count(*) as n, avg({temp}) as mean
                   from read_json('{path}', format = 'newline_delimited', columns = {columns})
                   where {temp} > 70 group by all"""


def workloads(messages: int) -> list[Workload]:
    return [
        Workload("main", "Main workload", messages),
        Workload("tenth", "A tenth of its messages", messages // 10),
        Workload("nested", "Nested JSON", messages // 10, nested=True),
        Workload("avro", "Avro", messages // 2, avro=True),
        Workload("keys", "A million keys", messages, keys=1_000_000),
    ]


def wrong_rows(answer: Path, expected: Path) -> int:
    """Both are CSV with no heading: minute, sensor, count and mean."""

    def rows(path: Path) -> str:
        columns = "{minute: 'double', sensor: 'text', n: 'bigint', mean: 'double'}"
        return f"read_csv('{path}', header = false, auto_detect = false, columns = {columns})"

    found = duckdb.execute(
        f"""select count_if(a.n is distinct from e.n or not coalesce(abs(a.mean - e.mean) < 1e-6, false))
                   + count(*) - (select count(*) from {rows(expected)})
            from {rows(answer)} a full join {rows(expected)} e using (minute, sensor)"""
    ).fetchall()
    return int(found[0][0])
