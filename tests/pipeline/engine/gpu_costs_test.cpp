// What a batch costs a GPU, in the counts that the simulator can give.
#include "kernels/open_device.h"
#include "kernels/selftest/trial.h"
#include "pipeline/engine/intake/decode_pool.h"
#include "pipeline/formats/survey.h"
#include "pipeline/inspect/offline_run.h"
#include "tests/kernels/simulator_control.h"
#include "tests/support/messages.h"
#include "tests/support/pipelines.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace millrace;

namespace {

constexpr int32_t batchRows = 1'024;
constexpr int32_t warps = batchRows / 32;

const std::string hot = test::json("filter {'where': 'temp > 70'}");
const std::string byMinute =
    "window {'time': 'ts', 'size': '1m', 'by': ['sensor'], 'select': ['count(*) as n', 'avg(temp) as mean']";

/// The same batch of readings from 50 sensors, again and again.
class Stream {
public:
    Stream(const std::string& kind, std::vector<std::string> stages) {
        std::vector<std::optional<std::string>> messages(batchRows);
        for (int row = 0; row < batchRows; ++row)
            messages[row] = test::json(
                fmt::format("{{'ts':{},'sensor':'s-{:07}','temp':{}.5,'site':'plant-1','vibration':0.125,"
                            "'status':'ok','seq':{},'fw':'2.4.1'}}",
                            1'767'225'600'000 + row, row % 50, 50 + row * 7 % 41, row));
        RawBatch raw = test::batchOf(messages);
        raw.partitions = {{0, batchRows, -1}, {1, 0, -1}};
        batch_.raw = std::make_shared<const RawBatch>(std::move(raw));
        stages.insert(stages.begin(), test::json("kafka {'topic': 't', 'until': 'end'}"));
        capture_.pipeline = test::chain(stages);
        capture_.sources.push_back(
            {.id = "kafka", .schema = surveyMessages({&batch_.raw, 1}, 10, MessageFormat::Json, true)});
        device_ = openDevice(kind).device;
        run_.emplace(capture_, device_, "");
    }

    void feed(int batches = 1) {
        for (; batches > 0; --batches)
            run_->feed(batch_, 0, batchRows);
    }
    /// As a run with a backlog does: the decoding threads are two batches ahead of the stages.
    void feedFromPool(int batches) {
        if (!pool_) {
            pool_.emplace(device_, doorbell_);
            feed_->decodePlan = std::make_shared<const DecodePlan>(
                capture_.sources[0].schema, run_->graph().plan().find("kafka")->wanted);
        }
        const RawBatch& raw = *batch_.raw;
        for (; batches > 0; --batches) {
            while (ahead_.size() < 3)
                ahead_.emplace_back(pool_->submit({feed_, batch_.raw}))->done.wait(false);
            const std::shared_ptr<DecodeJob> job = std::move(ahead_.front());
            ahead_.pop_front();
            Decoded decoded = decoder_.decode(*device_, raw, 0, batchRows, *job->plan, job->queued.get());
            job->queued.reset();
            run_->graph().feed("kafka", {.rows = std::move(decoded.rows), .partitions = raw.partitions});
        }
    }
    int64_t rowsOutOf(const std::string& id) {
        return run_->graph().status(*run_->graph().plan().find(id)).rowsOut;
    }
    size_t bytes() const { return batch_.raw->offsets.back(); }

    /// The rows of one batch as they leave a stage, which must have its usual columns.
    HostTable rowsAfter(const std::string& id) {
        HostTable rows;
        run_->graph().tap(id, [&](const Table& table) { rows = run_->graph().device().download(table); });
        feed();
        run_->graph().watch(id, {});
        return rows;
    }

private:
    Capture capture_;
    Capture::Batch batch_;
    std::shared_ptr<Device> device_;
    std::optional<OfflineRun> run_;
    std::shared_ptr<Feed> feed_ = std::make_shared<Feed>();
    Doorbell doorbell_;
    std::optional<DecodePool> pool_;
    std::deque<std::shared_ptr<DecodeJob>> ahead_;
    Decoder decoder_;
};

/// Of one more batch.
std::vector<sim::LaunchReport> launchesOf(Stream& stream) {
    test::simulator().configure({.count = true});
    test::simulator().takeLaunches();
    stream.feed();
    test::simulator().configure({});
    return test::simulator().takeLaunches();
}

/// Of the launches whose kernel has this in its name.
std::vector<sim::Counts> countsOf(const std::vector<sim::LaunchReport>& launches, const char* name) {
    std::vector<sim::Counts> counts;
    for (const sim::LaunchReport& launch : launches)
        if (launch.kernel.find(name) != std::string::npos)
            counts.push_back(launch.total);
    return counts;
}

} // namespace

class GpuCostsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { test::simulator().configure({}); }

    void aSteadyBatch_data() {
        QTest::addColumn<QString>("more");
        QTest::addColumn<int>("launches");
        QTest::newRow("bounded") << "" << 17;
        QTest::newRow("windows close as time passes") << ", 'allow_late': '5s'" << 25;
    }
    void aSteadyBatch() {
        QFETCH(QString, more);
        QFETCH(int, launches);
        constexpr int batches = 10;
        Stream stream("sim", {hot, test::json(byMinute + more.toStdString() + "}")});
        stream.feedFromPool(batches);
        const sim::HostCalls before = test::simulator().hostCalls();
        stream.feedFromPool(batches);
        const sim::HostCalls after = test::simulator().hostCalls();
        QCOMPARE(after.allocations, before.allocations);
        QCOMPARE(after.launches - before.launches, batches * launches);
        QCOMPARE(after.waits - before.waits, batches);
        int hotRows = 0;
        for (int row = 0; row < batchRows; ++row)
            hotRows += 50 + row * 7 % 41 >= 70 ? 1 : 0;
        QCOMPARE(stream.rowsOutOf("filter"), 2 * batches * hotRows);
    }

    void accessesCoalesce() {
        Stream stream("sim", {hot, test::json(byMinute + "}")});
        stream.feed();
        const auto launches = launchesOf(stream);
        // A warp that reads 32 neighbouring words of eight bytes touches 8 sectors. Scattered, it would
        // be 32.
        for (const sim::LaunchReport& launch : launches)
            QVERIFY2(launch.total.sectors <= launch.total.globalRequests * 9, launch.kernel.c_str());
        // Each message's bytes and offset are read, and three words are written.
        const size_t least = (stream.bytes() + size_t{batchRows} * (4 + 3 * 8)) / 32;
        const uint64_t scanned = countsOf(launches, "scanMessages").at(0).sectors;
        QVERIFY2(scanned >= least && scanned < least * 3 / 2,
                 qPrintable(QString("%1 for %2").arg(scanned).arg(least)));
    }

    void aWarpSharesItsAtomics() {
        Stream one("sim", {test::json("group {'select': ['avg(temp) as mean']}")});
        // A count and a sum for each warp in shared memory, and then for the block.
        QCOMPARE(countsOf(launchesOf(one), "aggregateRows").at(0).atomics, 2 * (warps + 1));

        // Each new key claims its slot, and a few try twice. Ids and room for text are taken once for each
        // warp.
        Stream distinct("sim", {test::json("group {'by': ['seq', 'sensor']}")});
        const uint64_t atomics = countsOf(launchesOf(distinct), "claimKeys").at(0).atomics;
        QVERIFY2(atomics >= batchRows && atomics < batchRows + 3 * warps,
                 qPrintable(QString::number(atomics)));
    }

    void neighboursShareOneKernel() {
        const std::vector stages{
            hot,
            test::json(
                "a=compute {'select': ['temp * 2 as temp', 'upper(sensor) as name', 'temp + 1 as more', "
                "'seq as copy', 'null as nothing', 'ts // 1000 - seq % 7 as second']}"),
            test::json("b=filter {'where': 'more < 170 and copy % 3 > 0 and nothing is null'}"),
            test::json(
                "c=compute {'select': ['concat(name, copy) as name', 'to_timestamp(second) as moment'], "
                "'keep': ['temp', 'name', 'more', 'moment']}"),
            std::string("table {}")};
        Stream fused("sim", stages);
        Stream apart("cpu", stages);
        for (const char* id : {"c", "a"}) {
            const HostTable expected = apart.rowsAfter(id);
            QVERIFY(expected.rows > 200 && expected.rows < batchRows * 2 / 3);
            const HostTable actual = fused.rowsAfter(id);
            QCOMPARE(actual.columns.size(), expected.columns.size());
            QCOMPARE(selftest::difference(actual, expected), "");
        }
        Stream alone("sim", {stages.begin(), stages.end() - 1});
        QCOMPARE(countsOf(launchesOf(alone), "evaluate").size(), 1);
    }
};

MILLRACE_TEST(GpuCostsTest)
#include "gpu_costs_test.moc"
