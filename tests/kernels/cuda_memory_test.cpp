#include "kernels/out_of_memory.h"
#include "kernels/selftest/json_inputs.h"
#include "kernels/selftest/trial.h"
#include "tests/kernels/simulator_control.h"
#include "tests/support/test.h"

#include <thread>

namespace millrace::test {
namespace {

using selftest::place;
using selftest::tableOf;

constexpr int32_t batchRows = 200;

// Rows `first` onwards: a key that is new in each row, and the number 1.
HostTable numberedRows(int32_t first) {
    HostTable table{batchRows, {{"key", Type::String}, {"one", Type::Float64}, {"time", Type::Timestamp}}};
    for (int32_t row = first; row < first + batchRows; ++row) {
        table.columns[0].appendText("key " + std::to_string(row));
        table.columns[1].appendReal(1);
        table.columns[2].appendInteger(row);
    }
    return table;
}

// The state of a windowed sum.
struct Totals {
    explicit Totals(Device& device)
        : dictionary(device.makeDictionary({{"key", Type::String}})),
          sums(device.makeAccumulator(Reduction::Sum, Type::Float64)), clock(device.makeEventClock()) {}

    std::unique_ptr<Dictionary> dictionary;
    std::unique_ptr<Accumulator> sums;
    std::unique_ptr<EventClock> clock;
};

QString errorOf(const std::function<void()>& work) {
    try {
        work();
        return {};
    } catch (const OutOfDeviceMemory& error) {
        return QString("recoverable: ") + error.what();
    } catch (const DeviceError& error) {
        return error.what();
    }
}

} // namespace

class CudaMemoryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() {
        simulator().clearFault();
        simulator().configure({});
        simulator().takeFindings();
    }

    void aSteadyRunAllocatesNothing() {
        const auto device = loadModule("sim").open({});
        Totals totals(*device);
        const auto runBatches = [&] {
            for (int i = 0; i < 20; ++i) {
                const Table all = device->upload(numberedRows(0));
                const Table batch =
                    device->filter(all, place(*device, selftest::Inputs(i).flags(batchRows, 50)));
                totals.clock->advance(nullptr, batch.columns[2], batch.rows, 1);
                const Column ids = totals.dictionary->encode({batch.rows, {batch.columns[0]}});
                totals.sums->add(ids, &batch.columns[1], batch.rows, totals.dictionary->idBound());
            }
        };
        runBatches();
        runBatches();
        const size_t inUse = device->memoryInUse();
        simulator().configure({.memoryBytes = 1});
        QCOMPARE(errorOf(runBatches), QString());
        QCOMPARE(device->memoryInUse(), inUse);
        // The limit is real.
        QVERIFY(errorOf([&] {
                    device->repeat(device->upload(numberedRows(0)), 1000);
                }).startsWith("recoverable"));
    }

    // History limits the columns that it keeps by the sizes of their buffers.
    void decodedColumnsHoldNoMoreThanTheyShow() {
        const auto device = loadModule("sim").open({.pooled = false});
        selftest::JsonMessages messages;
        for (int row = 0; row < 320; ++row)
            messages.add("{\"on\":true,\"s\":\"a\"}");
        const Table table =
            messages.decode(*device, selftest::flatLayout({{"on", Type::Bool}, {"s", Type::String}}));
        QCOMPARE(device->memoryInUse(), 320 + 320 + 321 * sizeof(int32_t));
    }

    void aReferredMessageCostsNoSecondWait() {
        const auto device = loadModule("sim").open({});
        selftest::JsonMessages messages;
        messages.add("{\"s\":\"a\"}");
        messages.add("broken");
        const json::Layout layout = selftest::flatLayout({{"s", Type::String}});
        const auto onHost = [](std::span<const int32_t>) {
            json::HostRows rest{{1, {{"s", Type::String}}}, {2, 0}};
            rest.table.columns[0].appendText("from the host");
            return rest;
        };
        // A block of the pool that is used again is waited for, so this is counted with enough of them.
        for (int round = 0; round < 4; ++round)
            device->download(messages.decode(*device, layout, 0, onHost));
        const uint64_t before = simulator().hostCalls().waits;
        const Table table = messages.decode(*device, layout, 0, onHost);
        QCOMPARE(simulator().hostCalls().waits - before, 1);
        QCOMPARE(device->download(table).columns[0].bytes, "from the hosta");
    }

    void theDriverKeepsRoomToLoadKernels() {
        constexpr uint64_t total = 1 << 20;
        simulator().configure({.memoryBytes = total});
        const auto device = loadModule("sim").open({.pooled = false});
        std::vector<Table> held;
        while (errorOf([&] { held.push_back(device->upload(numberedRows(0))); }).isEmpty())
            continue;
        QVERIFY(device->memoryInUse() > total * 14 / 16);
        QVERIFY(device->memoryInUse() <= total * 15 / 16);
    }

    void idBoundStaysWithinAFewBatches() {
        const auto device = loadModule("sim").open({});
        const auto dictionary = device->makeDictionary({{"key", Type::String}});
        const Table batch = device->upload(numberedRows(0));
        for (int i = 0; i < 30; ++i) {
            dictionary->encode({batch.rows, {batch.columns[0]}});
            QVERIFY(dictionary->idBound() >= batchRows);
            QVERIFY(dictionary->idBound() <= 4 * batchRows);
        }
    }

    void forgottenKeysGiveTheirMemoryBack() {
        const auto device = loadModule("sim").open({});
        const auto dictionary = device->makeDictionary({{"key", Type::String}});
        for (int32_t first = 0; first < 20 * batchRows; first += batchRows)
            dictionary->encode(device->upload(tableOf({numberedRows(first).columns[0]})));
        const size_t full = device->memoryInUse();
        dictionary->retain(place(*device, selftest::Inputs(1).flags(20 * batchRows, 1)));
        QVERIFY(device->memoryInUse() < full / 10);
    }

    // Each step is tried with ever more memory, so it fails at one allocation after another before it
    // succeeds.
    void runningOutOfMemoryChangesNothing() {
        const auto device = loadModule("sim").open({.pooled = false});
        Totals totals(*device);
        int failures = 0;
        const auto persist = [&](const std::function<void()>& step) {
            for (uint64_t spare = 0;; spare += 256) {
                simulator().configure({.memoryBytes = device->memoryInUse() + spare + 1});
                const QString error = errorOf(step);
                if (!error.startsWith("recoverable: The GPU ran out of memory while allocating"))
                    return error;
                ++failures;
            }
        };
        for (int32_t first = 0; first < 5 * batchRows; first += batchRows) {
            Table batch;
            Column ids;
            QCOMPARE(persist([&] { batch = device->upload(numberedRows(first)); }), QString());
            QCOMPARE(persist([&] { totals.clock->advance(nullptr, batch.columns[2], batch.rows, 1); }),
                     QString());
            QCOMPARE(persist([&] { ids = totals.dictionary->encode({batch.rows, {batch.columns[0]}}); }),
                     QString());
            QCOMPARE(persist([&] {
                         totals.sums->add(ids, &batch.columns[1], batch.rows, totals.dictionary->idBound());
                     }),
                     QString());
        }
        simulator().configure({});
        const Column keep = place(*device, selftest::Inputs(1).flags(5 * batchRows, 100));
        QCOMPARE(persist([&] { totals.dictionary->retain(keep); }), QString());
        QCOMPARE(persist([&] { totals.sums->retain(keep, 5 * batchRows); }), QString());
        QVERIFY(failures > 50);

        simulator().configure({});
        const RowCount keys = totals.dictionary->keys().rows;
        QCOMPARE(keys.capacity, 5 * batchRows);
        QCOMPARE(totals.clock->read().at(0).rows, 5 * batchRows);
        const HostTable sums = device->download({keys, {totals.sums->finish(keys.capacity)}});
        for (int32_t id = 0; id < sums.rows; ++id)
            QCOMPARE(sums.columns[0].real(id), 1.0);
    }

    void spareBlocksAreFreedBeforeGivingUp() {
        const auto device = loadModule("sim").open({});
        const Table batch = device->upload(tableOf({selftest::Inputs(1).integers(1024, 10)}));
        // The first needs 0.75 MiB and the second 1.5 MiB, in blocks of other sizes.
        simulator().configure({.memoryBytes = 1700 << 10});
        device->repeat(batch, 64);
        QCOMPARE(errorOf([&] { device->repeat(batch, 128); }), QString());
    }

    void theFirstErrorIsKept() {
        const auto device = loadModule("sim").open({});
        const Table batch = device->upload(numberedRows(0));
        simulator().configure({.failLaunch = 1});
        const QString first = errorOf([&] { device->download(device->repeat(batch, 2)); });
        QVERIFY2(first.startsWith("The GPU failed while"), qPrintable(first));
        simulator().clearFault();
        QCOMPARE(errorOf([&] { device->upload(numberedRows(0)); }), first);
        QCOMPARE(errorOf([&] { device->download(batch); }), first);
    }

    void sizesBeyondOffsetsAreRefused() {
        const auto device = loadModule("sim").open({});
        HostColumn text("text", Type::String);
        text.appendText(std::string(size_t{1} << 20, 'x'));
        const Table one = device->upload(tableOf({text}));
        const Table zeros = device->upload(tableOf({selftest::Inputs(1).integers(4097, 1)}));
        QVERIFY(errorOf([&] {
                    device->gather(one, zeros.columns[0], zeros.rows);
                }).contains("4296015872 bytes of text"));
        QVERIFY(errorOf([&] { device->repeat(one, 2048); }).contains("2147483648 bytes of text"));
        QVERIFY(errorOf([&] { device->repeat(zeros, 1 << 20); }).contains("4296015872 rows"));
        QCOMPARE(device->download(device->repeat(one, 2)).columns[0].text(1), text.text(0));
    }

    void tablesMayOutliveTheirDevice() {
        auto device = loadModule("sim").open({});
        Table table = device->repeat(device->upload(numberedRows(0)), 2);
        Marker marker = device->mark();
        device.reset();
        std::thread([&] {
            table = {};
            marker = {};
        }).join();
        QCOMPARE(simulatorFindings().c_str(), "");
    }
};

} // namespace millrace::test

using millrace::test::CudaMemoryTest;
MILLRACE_TEST(CudaMemoryTest)
#include "cuda_memory_test.moc"
