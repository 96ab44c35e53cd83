#include "pipeline/kafka/cluster_monitor.h"
#include "pipeline/text/text.h"
#include "tests/support/kafka_admin.h"
#include "tests/support/kafka_broker.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/kafka_times.h"
#include "tests/support/test.h"

#include <QDateTime>

#include <deque>
#include <fstream>
#include <random>

using namespace millrace;
using namespace millrace::test;

namespace {

constexpr int64_t second = 1'000'000;

void write(const std::string& topic, const std::vector<TestMessage>& messages) {
    produce(brokerConnection(), topic, messages);
}

QString merged(const std::string& topic, std::string_view from, std::string_view until = "end") {
    return SourceReading(brokerConnection(), topic, from, until, {.mergeByTime = true})
        .toEnd()
        .values()
        .join(' ');
}

/// librdkafka starts one for each client.
qsizetype clientThreads() {
    return std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/task"),
                                 [](const auto& thread) {
                                     std::string name;
                                     std::ifstream(thread.path() / "comm") >> name;
                                     return name == "rdk:main";
                                 });
}

std::string at(int seconds) {
    return formatTimestamp(seconds * second);
}

} // namespace

class KafkaSourceBrokerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { MILLRACE_REQUIRE_BROKER(); }

    void severalConsumersReadWhatOneDoes() {
        const std::string topic = createTopic("shared", 5);
        std::vector<TestMessage> messages;
        QStringList inOrder;
        for (int number = 0; number < 20'000; ++number) {
            messages.push_back({std::to_string(number), number * 7 % 5, second + number * int64_t{1'000}});
            inOrder << QString::number(number);
        }
        write(topic, messages);
        const auto open = [&](const char* until, bool byTime) {
            return SourceReading(openKafkaSource(brokerConnection(), topic,
                                                 {parseFrom("beginning"), parseUntil(until)},
                                                 {.mergeByTime = byTime}, 3));
        };
        QCOMPARE(open("end", true).toEnd().values(), inOrder);
        inOrder.sort();
        QCOMPARE(open("end", false).toEnd().sortedValues(), inOrder);

        const qsizetype threadsBefore = clientThreads();
        SourceReading live = open("", false);
        live.untilCaughtUp();
        QCOMPARE(clientThreads() - threadsBefore, 3);
        produceInTurn(topic, 5, {"a", "b", "c", "d", "e"});
        live.until([&] { return live.all.size() == 20'005; }).untilCaughtUp();
        for (const PartitionProgress& progress : live.all.partitions)
            QCOMPARE(progress.end, 4'001);
    }

    void moreConsumersComeOnlyWithCoresAndWork() {
        QCOMPARE(consumersFor(10'000'000, 1, 2), 1);
        QCOMPARE(consumersFor(10'000'000, 1, 8), 2);
        QCOMPARE(consumersFor(10'000'000, 1, 64), 4);
        QCOMPARE(consumersFor(10'000'000, 5, 16), 1);
        QCOMPARE(consumersFor(10'000, 1, 64), 1);
    }

    void keepsRecordsAsTheyAre() {
        const std::string topic = createTopic("odd");
        const std::vector<RawBatch::Header> headers{{"a", {}}, {"b", ""}, {"hop", "1"}, {"hop", "2"}};
        const std::string huge(20'000'000, 'x');
        Producer producer(brokerConnection(), topic);
        producer.send({.key = "k", .time = second, .headers = headers});
        producer.flush();
        producer.send({.key = "", .value = "", .time = -1});
        producer.flush();
        producer.send({.value = huge, .time = 2 * second});
        producer.flush();
        QCOMPARE(producer.confirmed(), 3);

        const RawBatch all = SourceReading(brokerConnection(), topic, "beginning", "end").toEnd().all;
        QCOMPARE(all.size(), 3);
        QVERIFY(all.records[0].tombstone && !all.records[1].tombstone && all.value(1).empty());
        QVERIFY(all.key(0) == "k" && all.key(1) == "" && !all.key(2));
        QCOMPARE(all.records[0].time, second);
        QCOMPARE(all.records[1].time, noTime);
        QVERIFY(all.value(2) == huge);
        QVERIFY(std::ranges::equal(all.headers(0), headers, [](const auto& one, const auto& other) {
            return one.name == other.name && one.value == other.value;
        }));
    }

    void decodesEveryCompression() {
        const std::string topic = createTopic("compressed");
        QStringList expected;
        for (const char* codec : {"gzip", "snappy", "lz4", "zstd"}) {
            const QString value = QString(codec).repeated(500);
            produce({brokerAddress(), {{"compression.type", codec}}}, topic, {{value.toStdString()}});
            expected << value;
        }
        QCOMPARE(SourceReading(brokerConnection(), topic, "beginning", "end").toEnd().values(), expected);
    }

    void startsAndStopsWhereAsked() {
        const std::string topic = topicOfTimes({{10, 30, 50}, {20, 40}, {}});
        QCOMPARE(merged(topic, "beginning"), "10 20 30 40 50");
        QCOMPARE(merged(topic, "end"), "");
        QCOMPARE(merged(topic, "-3"), "30 40 50");
        QCOMPARE(merged(topic, "-99"), "10 20 30 40 50");
        QCOMPARE(merged(topic, "1"), "30 40 50");
        QCOMPARE(merged(topic, "99"), "");
        QCOMPARE(merged(topic, at(20), at(50)), "20 30 40");
        QCOMPARE(merged(topic, "-2", at(40)), "20 30");
        QCOMPARE(merged(topic, "15m ago"), "");
        QCOMPARE(merged(topic, "beginning", "15m ago"), "10 20 30 40 50");
    }

    void seeksAmongTimesOutOfOrder() {
        const std::string topic = topicOfTimes({{100, 300, 200}});
        QCOMPARE(merged(topic, at(250)), "300");
        QCOMPARE(merged(topic, at(999)), "");
    }

    void waitsForAnEndInTheFuture() {
        const std::string topic = topicOfTimes({{1}, {2}});
        const int64_t end = (QDateTime::currentMSecsSinceEpoch() + 1500) * 1000;
        QCOMPARE(merged(topic, "beginning", formatTimestamp(end)), "1 2");
        QVERIFY(QDateTime::currentMSecsSinceEpoch() * 1000 >= end);
    }

    void findsTheLastOfUnevenPartitions() {
        std::vector<std::vector<int>> times(3);
        QStringList expected;
        for (int time = 1; time <= 3000; ++time) {
            times[time <= 1000 ? 0 : time % 100 == 0 ? 1 : 2].push_back(time);
            if (time > 2300)
                expected << QString::number(time);
        }
        const std::string topic = topicOfTimes(times);
        QCOMPARE(merged(topic, "-700"), expected.join(' '));
        QCOMPARE(SourceReading(brokerConnection(), topic, "end", "", {.sample = 700}).toEnd().sortedValues(),
                 expected);
    }

    void mergesAlikeAtAnyBatchSize() {
        constexpr int32_t partitions = 5;
        std::mt19937 random(7);
        std::vector<std::deque<TestMessage>> lanes(partitions);
        std::vector<TestMessage> messages;
        for (int i = 0; i < 30'000; ++i) {
            const auto partition = static_cast<int32_t>(random() % (partitions - 1));
            messages.push_back(
                {std::to_string(i), partition, static_cast<int64_t>(1 + i / 50 + random() % 3) * second});
            lanes[partition].push_back(messages.back());
        }
        QStringList expected;
        while (expected.size() < std::ssize(messages)) {
            auto& oldest = *std::ranges::min_element(
                lanes, {}, [](const auto& lane) { return lane.empty() ? INT64_MAX : lane.front().time; });
            expected << QString::fromStdString(*oldest.front().value);
            oldest.pop_front();
        }
        const std::string topic = createTopic("merge", partitions);
        write(topic, messages);
        // So little prefetch that partitions keep running dry.
        const Connection cluster{brokerAddress(),
                                 {{"queued.min.messages", "1"}, {"max.partition.fetch.bytes", "999"}}};
        for (const ReadLimits& limits :
             {ReadLimits{}, ReadLimits{.rows = 3, .wait = {}}, ReadLimits{.bytes = 100}})
            QCOMPARE(SourceReading(cluster, topic, "", "end", {.mergeByTime = true}, limits).toEnd().values(),
                     expected);
    }

    void stopsAtTheEndAsItStood() {
        const std::string topic = topicOfTimes({{1, 2}, {}});
        SourceReading reading(brokerConnection(), topic, "beginning", "end");
        write(topic, {{"3", 0}, {"4", 1}});
        QCOMPARE(reading.toEnd().values().join(' '), "1 2");
        QVERIFY(std::ranges::all_of(reading.all.partitions, &PartitionProgress::finished));
    }

    void isAtTheEndOnlyAfterTheLastMessage() {
        const std::string topic = topicOfTimes({{1, 2, 3}, {}});
        SourceReading reading(brokerConnection(), topic, "beginning", "", {}, {.rows = 1});
        while (reading.all.size() < 3) {
            reading.readBatch();
            const int32_t count = reading.all.size();
            QVERIFY(reading.all.partitions[0] == (PartitionProgress{0, count, 3, count == 3}));
            QVERIFY(reading.all.partitions[1].atEnd);
        }
        write(topic, {{"4", 1}});
        QCOMPARE(reading.until([&] { return reading.all.size() == 4; }).values().last(), "4");
        QVERIFY(!reading.all.finished);
    }

    void hidesAbortedAndOpenTransactions() {
        const std::string topic = createTopic("transactions");
        Transactions writer(topic);
        writer.begin({"a", "b"});
        writer.commit();
        QCOMPARE(merged(topic, "beginning"), "a b");
        writer.begin({"aborted"});
        writer.abort();
        QCOMPARE(merged(topic, "beginning"), "a b");
        QCOMPARE(merged(topic, "-1"), "b");
        SourceReading live(brokerConnection(), topic, "beginning", "");
        QCOMPARE(live.untilCaughtUp().all.partitions[0].position, 5);

        writer.begin({"open"});
        QCOMPARE(merged(topic, "beginning"), "a b");
        const Connection uncommitted{brokerAddress(), {{"isolation.level", "read_uncommitted"}}};
        QCOMPARE(SourceReading(uncommitted, topic, "", "end").toEnd().values().join(' '), "a b aborted open");
        writer.commit();
        QCOMPARE(live.until([&] { return live.all.size() == 3; }).untilCaughtUp().values().join(' '),
                 "a b open");
    }

    void readsACompactedTopic() {
        const std::string topic = createTopic(
            "compacted", 1,
            {{"cleanup.policy", "compact"}, {"segment.ms", "1"}, {"min.cleanable.dirty.ratio", "0"}});
        std::vector<TestMessage> messages;
        messages.reserve(100);
        for (int offset = 0; offset < 100; ++offset)
            messages.push_back({std::to_string(offset), 0, second, offset <= 2 ? "a" : "b"});
        write(topic, messages);
        // A later record closes the segment, which may then be compacted.
        write(topic, {{"100", 0, 9 * second, "c"}});
        QTRY_COMPARE_WITH_TIMEOUT(merged(topic, "beginning"), "2 99 100", 120'000);
        QCOMPARE(merged(topic, "-5"), "2 99 100");
        QCOMPARE(merged(topic, "-3"), "2 99 100");
        QCOMPARE(merged(topic, "-2"), "99 100");
        QCOMPARE(listCluster(brokerConnection(), topic).topics[0].messages(), 101);
    }

    void countsExpiredOffsets() {
        const std::string topic = topicOfTimes({{1, 2, 3, 4, 5, 6}});
        deleteRecords(topic, 4);
        SourceReading reading(brokerConnection(), topic, "1", "end");
        QCOMPARE(reading.toEnd().values().join(' '), "5 6");
        QCOMPARE(reading.all.missed, 3);
        MILLRACE_CONTAINS(reading.told(), "3 offsets");
        QCOMPARE(SourceReading(brokerConnection(), topic, "beginning", "end").toEnd().all.missed, 0);
    }

    void followsAddedPartitions() {
        const std::string topic = topicOfTimes({{1}});
        SourceReading reading(brokerConnection(), topic, "end", "");
        growTopic(topic, 3);
        write(topic, {{"new", 2}});
        QCOMPARE(reading.until([&] { return reading.all.size() == 1; }).values().first(), "new");
        QCOMPARE(reading.all.partitions.size(), 3);
        MILLRACE_CONTAINS(reading.told(), "3 partitions");
    }

    void saysThatTheTopicIsGone_data() {
        QTest::addColumn<int>("newMessages");
        QTest::newRow("deleted") << -1;
        QTest::newRow("re-created shorter") << 1;
        QTest::newRow("re-created as long") << 2;
    }
    void saysThatTheTopicIsGone() {
        QFETCH(int, newMessages);
        const std::string topic = topicOfTimes({{1, 2}});
        SourceReading reading(brokerConnection(), topic, "beginning", "");
        reading.untilCaughtUp();
        deleteTopic(topic);
        if (newMessages >= 0) {
            createTopicNamed(topic);
            write(topic, std::vector<TestMessage>(newMessages, {"new"}));
        }
        MILLRACE_CONTAINS(failureOf([&] { reading.toEnd(); }), "while it was being read. Restart");
    }

    void leavesNothingBehind() {
        const std::string topic = topicOfTimes({{1, 2, 3}});
        const auto groupsBefore = consumerGroups();
        const bool hadOffsets = listCluster(brokerConnection()).topic("__consumer_offsets") != nullptr;
        QCOMPARE(merged(topic, "-2"), "2 3");
        QCOMPARE(SourceReading(brokerConnection(), topic, "beginning", "").untilCaughtUp().all.size(), 3);
        // This broker creates any topic that a client allows it to.
        const std::string slip = topic + 's';
        MILLRACE_CONTAINS(failureOf([&] { merged(slip, "beginning"); }),
                          QString("no topic named %1. Did you mean %2?").arg(slip.c_str(), topic.c_str()));

        const std::string later = createTopic("later");
        const ClusterSnapshot cluster = listCluster(brokerConnection());
        QVERIFY(cluster.topic(later) != nullptr && cluster.topic(slip) == nullptr);
        // Merely looking for a group's coordinator would create this topic.
        QCOMPARE(cluster.topic("__consumer_offsets") != nullptr, hadOffsets);
        QVERIFY(consumerGroups() == groupsBefore);
    }

    void reportsARefusedMessage() {
        const std::string topic = createTopic("small", 1, {{"max.message.bytes", "1000"}});
        Producer producer(brokerConnection(), topic);
        producer.send({.value = "fits"});
        producer.flush();
        const std::string large(5000, 'x');
        producer.send({.value = large});
        const QString failure = failureOf([&] { producer.flush(); });
        MILLRACE_CONTAINS(failure, "max.message.bytes");
        MILLRACE_CONTAINS(failure, "confirmed: 1.");
    }
};

MILLRACE_TEST(KafkaSourceBrokerTest)
#include "kafka_source_broker_test.moc"
