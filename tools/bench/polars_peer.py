"""The query with confluent-kafka and Polars. Usage: BROKERS TOPIC MESSAGES nested|flat ANSWER"""

import io
import sys

import polars as pl
from confluent_kafka import Consumer, TopicPartition
from workloads import PARTITIONS

BATCH = 20_000


def main(brokers: str, topic: str, messages: str, shape: str, answer: str) -> None:
    consumer = Consumer(
        {
            "bootstrap.servers": brokers,
            "group.id": "bench",
            "enable.auto.commit": False,
            "fetch.queue.backoff.ms": 10,
        }
    )
    consumer.list_topics(topic, 30)
    consumer.assign([TopicPartition(topic, number, 0) for number in range(PARTITIONS)])
    if shape == "nested":
        fields = {"device": pl.Struct({"sensor": pl.String}), "reading": pl.Struct({"temp": pl.Float64})}
    else:
        fields = {"sensor": pl.String, "temp": pl.Float64}
    left = int(messages)
    kept = []
    while left > 0:
        batch = consumer.consume(min(left, BATCH), 30)
        if not batch:
            sys.exit(f"The last {left} messages did not come.")
        left -= len(batch)
        lines = io.BytesIO(b"\n".join([message.value() or b"" for message in batch]))
        rows = pl.read_ndjson(lines, schema={"ts": pl.Int64, **fields})
        rows = rows.unnest("device", "reading") if shape == "nested" else rows
        kept.append(rows.filter(pl.col("temp") > 70))
    totals = pl.concat(kept).group_by(pl.col("ts") // 60_000, "sensor").agg(pl.len(), pl.col("temp").mean())
    totals.write_csv(answer, include_header=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
