"""Stages the incident of docs/guides/engineer.md on the tests' broker, until it is interrupted.

The Avro topic `orders` has a hot partition, a producer that soon sends `amount` as text, and a group that
cannot keep up. Usage: incident.py BROKER_FOLDER
"""

import io
import itertools
import json
import random
import struct
import sys
import time
from pathlib import Path
from typing import Any

import fastavro
from confluent_kafka import Consumer, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from server import Manner, Store, serve

TOPIC = "orders"
TICKS_A_SECOND = 10
ORDERS_A_TICK = 20
GOOD_ORDERS = 3_000
# How many orders each group can handle in a tick.
GROUPS = {"shipping": 200, "billing": 12}


class Writer:
    """Avro in Confluent's framing, with `amount` of one type."""

    def __init__(self, store: Store, amount: str) -> None:
        types = {"order": "long", "customer": "string", "app": "string", "amount": amount}
        schema = {
            "type": "record",
            "name": "Order",
            "fields": [{"name": name, "type": kind} for name, kind in types.items()],
        }
        self.schema = fastavro.parse_schema(schema)
        self.id: int = store.register(f"{TOPIC}-value", {"schema": json.dumps(schema)})["id"]

    def write(self, order: dict[str, Any]) -> bytes:
        message = io.BytesIO()
        message.write(struct.pack(">bI", 0, self.id))
        fastavro.schemaless_writer(message, self.schema, order)
        return message.getvalue()


def properties(folder: Path, brokers: str, registry_port: int) -> str:
    # The login is that of tools/kafka_broker.sh.
    return f"""bootstrap.servers={brokers}
security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\
    username="demo" password="login-Hb5tn";
ssl.truststore.type=PEM
ssl.truststore.location={folder}/certificates/ca.pem
schema.registry.url=http://127.0.0.1:{registry_port}
"""


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    listeners = dict(line.split("=") for line in (folder / "listeners").read_text().split())
    client = {"bootstrap.servers": listeners["PLAINTEXT"]}
    admin = AdminClient({**client})
    admin.create_topics([NewTopic(TOPIC, 6)])[TOPIC].result()

    store = Store()
    right, wrong = Writer(store, "double"), Writer(store, "string")
    settings = properties(folder, listeners["SASL_TLS"], serve(store, Manner()))
    (folder / "client.properties").write_text(settings)
    print(f"Paste this into Millrace after Ctrl+B. Ctrl+C here ends it.\n\n{settings}", flush=True)

    producer = Producer({**client})
    consumers = {
        group: Consumer(
            {**client, "group.id": group, "auto.offset.reset": "earliest", "auto.commit.interval.ms": 1_000}
        )
        for group in GROUPS
    }
    for consumer in consumers.values():
        consumer.subscribe([TOPIC])

    chance = random.Random(1)
    for number in itertools.count(1):
        customer = "c-0042" if chance.random() < 0.5 else f"c-{chance.randrange(1_000):04}"
        app = chance.choice(["web", "web", "shop", "mobile"])
        amount = round(chance.lognormvariate(3.5, 0.6), 2)
        broken = app == "mobile" and number > GOOD_ORDERS
        order = {
            "order": number,
            "customer": customer,
            "app": app,
            "amount": str(amount) if broken else amount,
        }
        producer.produce(TOPIC, (wrong if broken else right).write(order), customer.encode())
        if number % ORDERS_A_TICK == 0:
            producer.poll(0)
            for group, consumer in consumers.items():
                consumer.consume(GROUPS[group], 0)
            time.sleep(1 / TICKS_A_SECOND)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
