#include "tests/support/kafka_broker.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/pipelines.h"
#include "tests/support/shared_data.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace millrace;
using namespace millrace::test;
using namespace std::string_view_literals;

namespace {

ProgramResult onBroker(const QString& command, const std::string& topic, const QStringList& rest) {
    return runMillrace(QStringList{command, "-b", brokerAddress().c_str(), topic.c_str()} + rest);
}

/// Every byte of every message. `~` is null.
QStringList contentOf(const std::string& topic, bool withTimes = true) {
    const RawBatch all = SourceReading(brokerConnection(), topic, "beginning", "end").toEnd().all;
    QStringList messages;
    for (int32_t row = 0; row < all.size(); ++row) {
        std::string text = fmt::format("{} {}", all.key(row).value_or("~"),
                                       all.records[row].tombstone ? "~" : all.value(row));
        for (const RawBatch::Header& header : all.headers(row))
            text += fmt::format(" {}={}", header.name, header.value.value_or("~"));
        if (withTimes)
            text += fmt::format(" {}", all.records[row].time / 1'000);
        messages << QString::fromLatin1(text.data(), std::ssize(text));
    }
    return messages;
}

const std::string csv =
    "id,at,price,note\n007,2023-11-14 22:13:20.5,1.50,\"a,b\"\nshort\n008,2023-11-14 22:13:21,2,\n";
const QStringList csvMessages{
    R"(007 {"id":"007","at":"2023-11-14T22:13:20.5Z","price":1.50,"note":"a,b"} 1700000000500)",
    R"(008 {"id":"008","at":"2023-11-14T22:13:21Z","price":2.0,"note":null} 1700000001000)"};
const QString firstWeather = R"(011990-99999 {"station":"011990-99999","time":-619524000000,"temp":0})";
const std::string decodedAvro =
    R"({"key":null,"headers":[],"format":"avro","value":{"a":1}})"
    "\n"
    R"({"key":null,"headers":[],"format":"json","schema_id":"7","value":{"a":1}})"
    "\n"
    R"({"key":null,"headers":[],"format":"json","envelope":"connect","value":{"a":1}})";

} // namespace

class ProduceTablesBrokerTest : public QObject {
    Q_OBJECT

    Folder folder_;
    Settings keepForEver_{{"retention.ms", "-1"}};

private Q_SLOTS:
    void initTestCase() { MILLRACE_REQUIRE_BROKER(); }

    void sendsAFolderOfFramesInOrderAndAtItsRate() {
        const Folder frames;
        for (const std::string name : {"f10.png", "f9.jpg", "f1.jpeg", "notes.txt"})
            frames.write(name, "\xFF" + name);
        const std::string topic = createTopic("frames", 3);
        const ProgramResult result = onBroker("produce", topic, {frames.path().c_str(), "--rate", "5"});
        MILLRACE_CONTAINS(result.err, "Wrote 3 messages");
        MILLRACE_CONTAINS(result.err, "1 entry is left out");
        const QString key = frames.path().filename().c_str();
        const QStringList sent = contentOf(topic);
        QCOMPARE(contentOf(topic, false),
                 QStringList({key + " ÿf1.jpeg file=f1.jpeg", key + " ÿf9.jpg file=f9.jpg",
                              key + " ÿf10.png file=f10.png"}));
        // A slow machine can only make the pauses longer.
        QVERIFY(sent[2].section(' ', -1).toLongLong() - sent[0].section(' ', -1).toLongLong() >= 300);
        MILLRACE_CONTAINS(onBroker("produce", topic, {Folder().path().c_str()}).err, "no .jpg or .png file");
    }

    void sendsRowsAsObjectsWithKeysAndTimes() {
        const std::string topic = createTopic("csv", 1, keepForEver_);
        const QString file = folder_.write("in.csv", csv);
        const ProgramResult result =
            onBroker("produce", topic, {file, "--key", "id", "--time", "at", "--speed", "100"});
        QCOMPARE(result.exitCode, 0);
        MILLRACE_CONTAINS(result.err, "Skipped in.csv:3. The row has too few fields.");
        QCOMPARE(contentOf(topic), csvMessages);

        const ProgramResult mistyped = onBroker("produce", topic, {file, "--key", "prise"});
        QCOMPARE(mistyped.exitCode, 2);
        MILLRACE_CONTAINS(mistyped.err, "Did you mean price?");
    }

    void sendsAnAvroContainer() {
        const QString file = sharedData("avro/weather-snappy.avro");
        if (file.isEmpty())
            QSKIP("../shared/data is not there");
        const std::string topic = createTopic("avro");
        QCOMPARE(onBroker("produce", topic, {file, "--key", "station"}).exitCode, 0);
        const QStringList messages = contentOf(topic, false);
        QCOMPARE(messages.size(), 5);
        QCOMPARE(messages[0], firstWeather);
    }

    void putsBackWhatTailWrote() {
        const std::string original = createTopic("original", 1, keepForEver_);
        const std::vector<RawBatch::Header> headers{
            {"a", std::nullopt}, {"b", ""}, {"hop", "1"}, {"hop", "\xFF\0"sv}};
        Producer producer(brokerConnection(), original);
        producer.send({"k", "{\"id\":9007199254740993,\"b\":0.10}", 1'000'000, 0, headers});
        producer.send({"{\"id\":1}", std::nullopt, 2'000'000});
        producer.send({"", "", 3'000'000});
        producer.send({"\xFF\xFE\xFD", "\xFF\xFE\0A"sv, 4'000'000});
        producer.send({std::nullopt, "plain \"text\"", 5'000'000});
        producer.send({"\0\0\0\0\0\0\x01\x2C"sv, "{\"broken\":", 6'000'000});
        producer.send({"12", "null", 7'000'000});
        producer.flush();
        const ProgramResult saved = onBroker("tail", original, {"--from", "beginning", "--until", "end"});
        QCOMPARE(saved.exitCode, 0);

        const std::string copy = createTopic("copy", 1, keepForEver_);
        const ProgramResult result = onBroker(
            "produce", copy, {folder_.write("saved.jsonl", saved.out), "--records", "--time", "time"});
        QCOMPARE(result.err, QString("Wrote 7 messages to %1.\n").arg(copy.c_str()));
        QCOMPARE(contentOf(copy), contentOf(original));
    }

    void neverSendsJsonInPlaceOfAvro() {
        const std::string topic = createTopic("refused");
        const ProgramResult decoded =
            onBroker("produce", topic, {folder_.write("avro.jsonl", decodedAvro), "--records"});
        QCOMPARE(decoded.exitCode, 1);
        MILLRACE_CONTAINS(decoded.err, "millrace tail --format bytes");
        QCOMPARE(onBroker("produce", topic, {folder_.write("in.csv", csv), "--records"}).exitCode, 2);
        QCOMPARE(contentOf(topic).size(), 0);
    }
};

MILLRACE_TEST(ProduceTablesBrokerTest)
#include "produce_tables_broker_test.moc"
