#include "kernels/selftest/checks.h"

#include <future>

namespace millrace::selftest {

void checkTransfer(Trial& trial) {
    Device& device = trial.device();
    const size_t before = device.memoryInUse();
    for (const auto& shape : trial.shapes()) {
        trial.about(shape);
        const HostTable table = trial.inputs.everyType(shape.rows);
        const Table placed = place(device, table, shape.inexact);
        trial.expect(device.count(placed.rows) == shape.rows, "the count is wrong");
        trial.expect(device.memoryInUse() >= before + shape.rows * sizeof(int64_t),
                     "its memory is not counted");
        trial.expectSame(device.download(placed), table);
        trial.expectSame(device.download(place(device, HostTable{shape.rows}, shape.inexact)), {shape.rows});
    }
    trial.expect(device.memoryInUse() == before, "dropped tables are still counted as memory in use");
}

// As the engine does it: other threads upload while this one works, and inputs are dropped while the work on
// them is still queued, so that their memory is handed to the next uploads.
void checkThreads(Trial& trial) {
    constexpr int threads = 3;
    constexpr int rounds = 6;
    const Trial::Shape shape{std::min(trial.shapes().back().rows, 1000)};
    trial.about(shape, "uploaded from other threads");
    std::vector<HostTable> tables;
    tables.reserve(size_t{threads} * rounds);
    for (int i = 0; i < threads * rounds; ++i)
        tables.push_back(trial.inputs.everyType(shape.rows));

    trial.compare([&](Device& device) {
        const auto startUpload = [&](size_t i) {
            return std::async(std::launch::async,
                              [&device, &table = tables[i]] { return device.upload(table); });
        };
        std::vector<std::future<Table>> uploads;
        std::vector<Table> kept;
        for (size_t i = 0; i < tables.size(); ++i) {
            while (uploads.size() < std::min(i + threads, tables.size()))
                uploads.push_back(startUpload(uploads.size()));
            const Table table = uploads[i].get();
            kept.push_back(device.filter(table, table.columns.front()));
        }
        return std::vector{device.download(device.concat(kept))};
    });
}

void checkMarkers(Trial& trial) {
    Device& device = trial.device();
    const Trial::Shape shape{trial.shapes().back().rows, true};
    trial.about(shape);
    const Marker start = device.mark();
    place(device, tableOf({trial.inputs.integers(shape.rows, 10)}), shape.inexact);
    const Marker end = device.mark();
    trial.expect(device.secondsBetween(start, end) >= 0, "time runs backwards");
    trial.expect(device.secondsBetween(end, end) == 0, "time passes between a marker and itself");
}

void checkFilter(Trial& trial) {
    for (const auto& shape : trial.shapes()) {
        HostTable table = trial.inputs.everyType(shape.rows);
        // More columns than one launch moves.
        while (shape.rows < 100 && table.columns.size() < 35)
            table.columns.push_back(trial.inputs.awkward(Type::Int64, shape.rows, 10));
        for (const int percent : {0, 50, 100}) {
            trial.about(shape, std::to_string(percent) + "% kept");
            table.columns.front() = trial.inputs.flags(shape.rows, percent, percent == 50 ? 20 : 0);
            trial.compareTable([&](Device& device) {
                const Table placed = place(device, table, shape.inexact);
                return device.filter(placed, placed.columns.front());
            });
        }
    }
}

void checkRepeat(Trial& trial) {
    for (const auto& shape : trial.shapes()) {
        const HostTable table = trial.inputs.everyType(shape.rows);
        for (const int32_t times : {0, 1, shape.rows < 100 ? 37 : 3}) {
            trial.about(shape, std::to_string(times) + " times");
            trial.compareTable(
                [&](Device& device) { return device.repeat(place(device, table, shape.inexact), times); });
        }
    }
}

void checkGather(Trial& trial) {
    for (const auto& shape : trial.shapes()) {
        for (const int32_t sourceRows : {0, 3, shape.rows + 1}) {
            trial.about(shape, "from " + std::to_string(sourceRows));
            const HostTable table = trial.inputs.everyType(sourceRows);
            const int nullPercent = sourceRows == 0 ? 100 : sourceRows == 3 ? 0 : 20;
            const HostTable indices = tableOf({trial.inputs.integers(shape.rows, sourceRows, nullPercent)});
            trial.compareTable([&](Device& device) {
                const Table placed = place(device, indices, shape.inexact);
                return device.gather(place(device, table, !shape.inexact), placed.columns.front(),
                                     placed.rows);
            });
        }
    }
}

void checkConcat(Trial& trial) {
    for (const auto& shape : trial.shapes()) {
        trial.about(shape);
        std::vector<HostTable> tables;
        for (const int32_t rows : {shape.rows, 0, 1, 5, 64, shape.rows})
            tables.push_back(trial.inputs.everyType(rows));
        trial.compare([&](Device& device) {
            std::vector<Table> placed;
            placed.reserve(tables.size());
            for (const HostTable& table : tables)
                placed.push_back(place(device, table, shape.inexact && placed.size() % 3 != 2));
            const Table all = device.concat(placed);
            std::vector results{device.download(all), device.download(device.concat({placed.data(), 1}))};
            trial.expect(!all.rows.exact, "the count is not exact");
            for (size_t i = 0; i < all.columns.size(); ++i)
                trial.expect(!hasOffsets(all.columns[i].type) ||
                                 all.columns[i].values.bytes() == results[0].columns[i].bytes.size(),
                             "text has a buffer of the wrong size");
            return results;
        });
    }
}

void checkSort(Trial& trial) {
    // Places in Inputs::everyType(). Its values repeat, so an unstable sort shows in the other columns.
    const std::vector<std::vector<SortKey>> orders{{{2, false}},
                                                   {{3, true}},
                                                   {{0, true}, {5, false}, {1, true}},
                                                   {{6, false}, {7, false}, {4, true}},
                                                   {}};
    for (const auto& shape : trial.shapes()) {
        const HostTable table = trial.inputs.everyType(shape.rows);
        for (size_t i = 0; i < orders.size(); ++i) {
            trial.about(shape, "order " + std::to_string(i));
            std::vector<SortKey> keys = orders[i];
            for (SortKey& key : keys)
                key.descending = key.descending != shape.inexact;
            trial.compareTable(
                [&](Device& device) { return device.sort(place(device, table, shape.inexact), keys); });
        }
    }
}

} // namespace millrace::selftest
