// What the lab says of the cluster is checked against what other clients read from it.
#include "pipeline/kafka/client/queries.h"
#include "pipeline/playground/lab/lab.h"
#include "pipeline/playground/playground.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/test.h"

#include <QJsonDocument>
#include <QJsonObject>

using namespace millrace;
using namespace millrace::test;

namespace {

struct Rig {
    explicit Rig(const LabSettings& settings, double playgroundRate = 0)
        : playground(std::make_shared<Playground>(PlaygroundOptions{.rate = playgroundRate})),
          lab([this] { return playground; }, settings) {}

    LabState until(const std::function<bool(const LabState&)>& reached) const {
        std::shared_ptr<const LabState> state;
        const auto holds = [&] {
            return state = lab.state(), !state->failure.empty() || (state->resets > 0 && reached(*state));
        };
        if (!QTest::qWaitFor(holds, 120'000) || !state->failure.empty())
            throw std::runtime_error("The lab did not get there. " + state->failure);
        return *state;
    }
    void change(const std::function<void(LabSettings&)>& edit) {
        LabSettings settings = lab.settings();
        edit(settings);
        lab.set(settings);
    }
    /// Stops the producer, and waits until all has been handled.
    LabState drain() {
        change([](LabSettings& settings) { settings.rate = 0; });
        return until(
            [](const LabState& it) { return it.settings.rate == 0 && it.waiting() == 0 && it.lag() == 0; });
    }
    RawBatch readAll() const {
        return SourceReading(playground->connection(), labTopic, "beginning", "end").toEnd().all;
    }
    std::vector<int32_t> leaders() const {
        kafka::Client client(playground->connection(), {});
        std::vector<int32_t> found;
        const ClusterSnapshot cluster = kafka::Queries(client, {}).describeExisting(labTopic);
        for (const auto& partition : cluster.topics.at(0).partitions)
            found.push_back(partition.leader);
        return found;
    }

    std::shared_ptr<Playground> playground;
    Lab lab;
};

QJsonObject orderAt(const RawBatch& batch, int32_t row) {
    return QJsonDocument::fromJson(QByteArrayView(batch.value(row)).toByteArray()).object();
}

size_t ownedIn(const LabState& state) {
    std::set<int32_t> owned;
    for (const LabState::Consumer& consumer : state.consumers)
        owned.insert(consumer.partitions.begin(), consumer.partitions.end());
    return owned.size();
}

} // namespace

class LabTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theTopicHoldsWhatTheControlsAskedFor() {
        Rig rig({.rate = 0, .skew = 0.5, .disorder = 4, .consumers = 2, .speed = 500});
        rig.lab.act(LabAction::Burst);
        rig.lab.act(LabAction::Poison);
        rig.until([](const LabState& it) { return it.confirmed == labBurst + 1; });
        const LabState state = rig.drain();
        QCOMPARE(state.totals.broken, 1);
        QCOMPARE(state.totals.handled - state.totals.readTwice, labBurst + 1);

        const RawBatch all = rig.readAll();
        std::array<int64_t, labPartitions> counts{};
        std::map<std::string_view, std::set<int32_t>> partitionsOfKey;
        int hot = 0;
        int delayed = 0;
        for (int32_t row = 0; row < all.size(); ++row) {
            ++counts.at(all.records[row].partition);
            partitionsOfKey[all.key(row).value()].insert(all.records[row].partition);
            const QJsonObject order = orderAt(all, row);
            hot += order["customer"] == "c1" ? 1 : 0;
            delayed +=
                !order.isEmpty() && all.records[row].time / 1'000 - order["ts"].toInteger() > 1'000 ? 1 : 0;
        }
        for (int32_t partition = 0; partition < labPartitions; ++partition)
            QCOMPARE(state.partitions.at(partition).end, counts.at(partition));
        QVERIFY(
            std::ranges::all_of(partitionsOfKey, [](const auto& entry) { return entry.second.size() == 1; }));
        // Half of them, and a quarter: one in three is held up, for over a second three times in four.
        QVERIFY2(hot > 250 && hot < 360 && delayed > 110 && delayed < 210,
                 qPrintable(QString("%1 %2").arg(hot).arg(delayed)));
    }

    void aGroupSharesThePartitionsAndMissesNothing() {
        Rig rig({.rate = 100, .keyByOrder = true, .consumers = 1, .speed = 200});
        for (const int32_t consumers : {1, 7, 2}) {
            rig.change([&](LabSettings& settings) { settings.consumers = consumers; });
            const LabState state = rig.until([&](const LabState& it) {
                return it.settled() && std::ssize(it.consumers) == consumers && ownedIn(it) == labPartitions;
            });
            QCOMPARE(std::ranges::count_if(state.consumers,
                                           [](const auto& one) { return one.partitions.empty(); }),
                     std::max(0, consumers - labPartitions));
        }
        const LabState state = rig.drain();
        QCOMPARE(state.totals.handled - state.totals.readTwice, rig.readAll().size());
        QVERIFY(state.totals.missed == 0 && state.rebalances >= 2);
    }

    void aStoppedBrokerLosesNothingAndHoldsUpOnlyItsOwn() {
        Rig rig({.rate = 200, .keyByOrder = true, .speed = 500}, 100);
        rig.until([](const LabState& it) { return it.totals.handled > 0; });
        QCOMPARE(rig.leaders(), (std::vector{1, 2, 3, 1, 2, 3}));
        SourceReading sensors(rig.playground->connection(), "sensors", "end", "");
        sensors.untilCaughtUp();
        rig.change([](LabSettings& settings) { settings.stopped = {1}; });
        const LabState down =
            rig.until([](const LabState& it) { return !it.isUp(1) && it.partitions[0].waiting > 20; });
        const LabState later =
            rig.until([&](const LabState& it) { return it.partitions[1].end > down.partitions[1].end + 20; });
        QCOMPARE(later.partitions[0].end, down.partitions[0].end);
        const int64_t stoppedAt = kafka::wallMicros();
        sensors.until([&] { return sensors.all.size() > 0 && sensors.all.records.back().time > stoppedAt; });

        rig.lab.act(LabAction::Elect);
        const LabState mended = rig.drain();
        QCOMPARE(rig.leaders(), (std::vector{2, 2, 3, 3, 2, 3}));
        const RawBatch all = rig.readAll();
        std::set<int> orders;
        for (int32_t row = 0; row < all.size(); ++row)
            orders.insert(orderAt(all, row)["order"].toInt());
        // Every number from 1, once.
        QVERIFY(std::ssize(orders) == all.size() && *orders.rbegin() == all.size());
        QCOMPARE(mended.totals.handled - mended.totals.readTwice, all.size());

        const int64_t resets = rig.lab.reset(LabSettings{.rate = 0, .speed = 500});
        rig.lab.act(LabAction::Poison);
        const LabState fresh =
            rig.until([&](const LabState& it) { return it.resets == resets && it.totals.handled > 0; });
        QVERIFY(fresh.totals.handled == 1 && fresh.totals.broken == 1 && fresh.group != mended.group);
        QCOMPARE(rig.leaders(), (std::vector{1, 2, 3, 1, 2, 3}));
    }

    void aLabThatFailedSaysWhyAndStartsOnAReset() {
        std::atomic<bool> refuses = true;
        Lab lab([&] {
            return refuses ? throw std::runtime_error("No port.")
                           : std::make_shared<Playground>(PlaygroundOptions{.rate = 0});
        });
        QTRY_COMPARE_WITH_TIMEOUT(lab.state()->failure, "No port.", 120'000);
        refuses = false;
        lab.reset();
        QTRY_VERIFY_WITH_TIMEOUT(lab.state()->failure.empty() && lab.state()->confirmed > 0, 120'000);
    }

    void whatExpiresUnreadIsCountedAndTheEstimateOfRetentionHolds() {
        Rig rig({.rate = 0, .skew = 1, .consumers = 0, .speed = 500});
        const auto busiest = [](const LabState& it) {
            return std::ranges::max(it.partitions, {}, &LabState::Partition::end);
        };
        LabState state;
        for (int round = 1; busiest(state).begin == 0; ++round) {
            for (int burst = 0; burst < 20; ++burst)
                rig.lab.act(LabAction::Burst);
            state =
                rig.until([&](const LabState& it) { return it.confirmed == int64_t{20} * labBurst * round; });
        }
        rig.change([](LabSettings& settings) { settings.consumers = 1; });
        state = rig.until([&](const LabState& it) {
            return it.totals.handled > 0 && it.totals.missed == busiest(it).begin;
        });
        const auto kept = static_cast<double>(busiest(state).end - busiest(state).begin);
        QCOMPARE(rig.readAll().size(), kept);
        LabState steady;
        steady.partitions[0].rate = 100;
        // A lesson's rate is kept for ten minutes, even if one partition takes it all.
        QVERIFY2(steady.retainedSeconds() > 600 && steady.retainedSeconds() > 0.8 * kept / 100 &&
                     steady.retainedSeconds() < 1.2 * kept / 100,
                 qPrintable(QString("%1 s, with %2 kept").arg(steady.retainedSeconds()).arg(kept)));
    }
};

MILLRACE_TEST(LabTest)
#include "lab_test.moc"
