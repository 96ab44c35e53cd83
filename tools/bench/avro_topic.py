"""Sends a workload's rows as Avro, framed as Confluent's serializer does."""

import io
import json
from pathlib import Path

import fastavro
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic  # type: ignore[attr-defined]
from workloads import PARTITIONS

TYPES = {
    "ts": "long",
    "sensor": "string",
    "temp": "double",
    "site": "string",
    "vibration": "double",
    "status": "string",
    "seq": "long",
    "fw": "string",
}
SCHEMA = {"type": "record", "name": "Reading", "fields": [{"name": n, "type": t} for n, t in TYPES.items()]}
FRAME = bytes([0, 0, 0, 0, 1])


def produce(rows: Path, brokers: str, topic: str, schema_file: Path) -> int:
    """Returns the bytes of all the values."""
    schema_file.write_text(json.dumps(SCHEMA))
    schema = fastavro.parse_schema(SCHEMA)
    admin = AdminClient({"bootstrap.servers": brokers})
    admin.create_topics([NewTopic(topic, PARTITIONS)])[topic].result()
    producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True, "linger.ms": 100})
    total = 0
    with rows.open() as lines:
        for number, line in enumerate(lines):
            row = json.loads(line)
            value = io.BytesIO()
            value.write(FRAME)
            fastavro.schemaless_writer(value, schema, row)
            total += value.tell()
            producer.produce(topic, value.getvalue(), row["sensor"])
            if number % 90_000 == 0:
                producer.flush()
    producer.flush()
    return total
