#include "kernels/selftest/whole_path.h"

#include "kernels/selftest/sample_program.h"

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

namespace millrace::selftest {
namespace {

std::future<std::vector<Table>> startDecoding(Device& device, const json::Layout& layout,
                                              std::span<const JsonMessages> batches) {
    return std::async(std::launch::async, [&device, &layout, batches] {
        std::vector<Table> tables;
        tables.reserve(batches.size());
        for (const JsonMessages& batch : batches)
            tables.push_back(batch.decode(device, layout));
        return tables;
    });
}

} // namespace

json::Layout readingsLayout() {
    return flatLayout({{"ts", Type::Int64}, {"temp", Type::Float64}, {"sensor", Type::String}});
}

HostTable wholePath(Device& device, std::span<const JsonMessages> batches) {
    constexpr size_t batchesForEachThread = 4;
    const json::Layout layout = readingsLayout();
    const Program program = hotMinuteProgram();
    const auto groups = device.makeDictionary({{"minute", Type::Int64}, {"sensor", Type::String}});
    const auto counts = device.makeAccumulator(Reduction::Count, Type::Int64);
    const auto means = device.makeAccumulator(Reduction::Mean, Type::Float64);

    std::deque<std::future<std::vector<Table>>> ahead;
    while (!batches.empty() || !ahead.empty()) {
        while (!batches.empty() && ahead.size() <= std::clamp(std::thread::hardware_concurrency(), 1U, 16U)) {
            const size_t count = std::min(batches.size(), batchesForEachThread);
            ahead.push_back(startDecoding(device, layout, batches.first(count)));
            batches = batches.subspan(count);
        }
        for (const Table& rows : ahead.front().get()) {
            const std::vector<Column> computed = device.evaluate(program, rows);
            const Table hot =
                device.filter({rows.rows, {computed[1], rows.columns[2], rows.columns[1]}}, computed[0]);
            const Column ids = groups->encode({hot.rows, {hot.columns[0], hot.columns[1]}});
            counts->add(ids, nullptr, hot.rows, groups->idBound());
            means->add(ids, &hot.columns[2], hot.rows, groups->idBound());
            device.count(hot.rows);
        }
        ahead.pop_front();
    }
    Table totals = groups->keys();
    totals.columns.push_back(counts->finish(totals.rows.capacity));
    totals.columns.push_back(means->finish(totals.rows.capacity));
    return device.download(device.sort(totals, std::vector<SortKey>{{0}, {1}}));
}

} // namespace millrace::selftest
