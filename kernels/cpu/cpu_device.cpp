#include "kernels/cpu/cpu_device.h"

#include "kernels/cpu/evaluate.h"
#include "kernels/cpu/fourier.h"
#include "kernels/cpu/json.h"
#include "kernels/cpu/keyed.h"
#include "kernels/cpu/rearrange.h"
#include "kernels/cpu/tensors.h"
#include "kernels/cpu/transfer.h"

#include <chrono>
#include <limits>

namespace millrace {
namespace {

class CpuDevice final : public Device {
    using Moment = std::chrono::steady_clock::time_point;

public:
    const DeviceInfo& info() const override { return info_; }
    size_t memoryInUse() const override { return memory_.inUse(); }

    Table upload(HostTable table) override {
        Table result{{table.rows}};
        for (HostColumn& column : table.columns)
            result.columns.push_back(cpu::adoptColumn(std::move(column), memory_));
        return result;
    }

    Table decodeJson(const json::Job& job) override { return cpu::decodeJson(job, memory_); }

    HostTable download(const Table& table) override {
        HostTable result{table.rows.capacity};
        for (const Column& column : table.columns)
            result.columns.push_back(cpu::copyColumn(column, result.rows));
        return result;
    }

    int32_t count(const RowCount& rows) override { return rows.capacity; }

    Marker mark() override { return std::make_shared<Moment>(std::chrono::steady_clock::now()); }

    double secondsBetween(const Marker& from, const Marker& to) override {
        const auto moment = [](const Marker& marker) { return *static_cast<const Moment*>(marker.get()); };
        return std::chrono::duration<double>(moment(to) - moment(from)).count();
    }

    std::vector<Column> evaluate(const Program& program, const Table& input) override {
        return cpu::evaluate(program, input, memory_, workers_);
    }

    Table filter(const Table& table, const Column& keep) override {
        const std::vector<int32_t> kept = cpu::trueRows(keep, table.rows.capacity);
        return std::ssize(kept) == table.rows.capacity ? table : take(table, kept);
    }

    Table repeat(const Table& table, int32_t times) override {
        const int64_t rows = int64_t{table.rows.capacity} * times;
        if (rows > std::numeric_limits<int32_t>::max())
            throw DeviceError("Repeating would give " + std::to_string(rows) +
                              " rows, too many for one table.");
        std::vector<int32_t> indices;
        indices.reserve(rows);
        for (int32_t row = 0; row < table.rows.capacity; ++row)
            indices.insert(indices.end(), times, row);
        return take(table, indices);
    }

    Table gather(const Table& table, const Column& indices, const RowCount& rows) override {
        std::vector<int32_t> narrow(rows.capacity, -1);
        for (int32_t row = 0; row < rows.capacity; ++row)
            if (isValid(indices.validity.as<const uint32_t>(), row))
                narrow[row] = static_cast<int32_t>(indices.values.as<const int64_t>()[row]);
        return take(table, narrow);
    }

    Table concat(std::span<const Table> tables) override { return cpu::concat(tables, memory_); }

    Table sort(const Table& table, std::span<const SortKey> keys) override {
        return take(table, cpu::sortedRows(table, keys));
    }

    Column fourier(const Column& samples, int32_t size, int32_t frames) override {
        return {"", Type::Float64,
                memory_.adopt(fourier_.transform(samples.values.as<void>(), size, frames))};
    }

    bool hasFourier() const override { return cpu::Fourier::available(); }

    TensorUnit& tensors() override { return tensors_; }

    std::unique_ptr<Dictionary> makeDictionary(std::vector<Field> keys) override {
        return cpu::makeDictionary(keys, memory_);
    }

    std::unique_ptr<Accumulator> makeAccumulator(Reduction reduction, Type input) override {
        return cpu::makeAccumulator(reduction, input, memory_);
    }

    std::unique_ptr<EventClock> makeEventClock() override { return cpu::makeEventClock(memory_); }

    std::unique_ptr<KeyedScan> makeScan(const ScanRule& rule) override {
        return cpu::makeScan(rule, memory_);
    }

    std::unique_ptr<MovingWindow> makeMovingWindow(const MovingRule& rule) override {
        return cpu::makeMovingWindow(rule, memory_);
    }

private:
    Table take(const Table& table, std::span<const int32_t> indices) {
        return cpu::take(table, indices, memory_, workers_);
    }

    cpu::Memory memory_;
    cpu::Fourier fourier_;
    cpu::Workers workers_{std::thread::hardware_concurrency()};
    cpu::Tensors tensors_{memory_, workers_};
    DeviceInfo info_{"cpu", "CPU, " + std::to_string(workers_.threads()) + " threads, " + cpu::simdName(),
                     "CPU"};
};

} // namespace

std::shared_ptr<Device> makeCpuDevice() {
    return std::make_shared<CpuDevice>();
}

} // namespace millrace
