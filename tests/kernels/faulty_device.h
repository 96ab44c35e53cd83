#pragma once

#include "kernels/cpu/cpu_device.h"
#include "tests/kernels/faulty_tensors.h"

namespace millrace::test {

/// The CPU device, with one small mistake in what the self-test's check named `fault` covers.
class FaultyDevice final : public Device {
public:
    explicit FaultyDevice(std::string fault) : fault_(std::move(fault)) {}

    const DeviceInfo& info() const override { return info_; }
    size_t memoryInUse() const override { return cpu_->memoryInUse(); }
    Table upload(HostTable table) override { return spoiled("threads", cpu_->upload(std::move(table))); }
    Table decodeJson(const json::Job& job) override { return spoiled("json", cpu_->decodeJson(job)); }
    HostTable download(const Table& table) override { return cpu_->download(spoiled("transfer", table)); }
    int32_t count(const RowCount& rows) override { return cpu_->count(rows); }
    Marker mark() override { return cpu_->mark(); }
    double secondsBetween(const Marker& from, const Marker& to) override {
        return fault_ == "markers" ? -1 : cpu_->secondsBetween(from, to);
    }
    std::vector<Column> evaluate(const Program& program, const Table& input) override {
        return spoiled("evaluate", {input.rows, cpu_->evaluate(program, input)}).columns;
    }
    Table filter(const Table& table, const Column& keep) override {
        return spoiled("filter", cpu_->filter(table, keep));
    }
    Table repeat(const Table& table, int32_t times) override {
        return spoiled("repeat", cpu_->repeat(table, times));
    }
    Table gather(const Table& table, const Column& indices, const RowCount& rows) override {
        return spoiled("gather", cpu_->gather(table, indices, rows));
    }
    Table concat(std::span<const Table> tables) override { return spoiled("concat", cpu_->concat(tables)); }
    Table sort(const Table& table, std::span<const SortKey> keys) override {
        return cpu_->sort(table, fault_ == "sort" && keys.size() > 1 ? keys.first(keys.size() - 1) : keys);
    }
    Column fourier(const Column& samples, int32_t size, int32_t frames) override {
        const Column bins = cpu_->fourier(samples, size, frames);
        const Table input{{size * frames}, {samples}};
        return fault_ == "fourier" ? cpu_->fourier(cpu_->repeat(input, 2).columns[0], size, frames) : bins;
    }
    bool hasFourier() const override { return true; }
    TensorUnit& tensors() override { return tensors_; }
    std::unique_ptr<KeyedScan> makeScan(const ScanRule& rule) override {
        ScanRule slower = rule;
        slower.weight /= fault_ == "scan" ? 2 : 1;
        return cpu_->makeScan(slower);
    }
    std::unique_ptr<MovingWindow> makeMovingWindow(const MovingRule& rule) override {
        MovingRule wider = rule;
        wider.span += fault_ == "moving" ? 1 : 0;
        return cpu_->makeMovingWindow(wider);
    }
    std::unique_ptr<Dictionary> makeDictionary(std::vector<Field> keys) override {
        auto dictionary = std::make_unique<NullBlindDictionary>();
        dictionary->inner = cpu_->makeDictionary(keys);
        return fault_ == "dictionary" ? std::move(dictionary) : std::move(dictionary->inner);
    }
    std::unique_ptr<Accumulator> makeAccumulator(Reduction reduction, Type input) override {
        return cpu_->makeAccumulator(
            fault_ == "accumulator" && reduction == Reduction::Min ? Reduction::Max : reduction, input);
    }
    std::unique_ptr<EventClock> makeEventClock() override {
        auto clock = std::make_unique<OneLaneClock>();
        clock->inner = cpu_->makeEventClock();
        return fault_ == "clock" ? std::move(clock) : std::move(clock->inner);
    }

private:
    struct NullBlindDictionary final : Dictionary {
        std::unique_ptr<Dictionary> inner;

        Column encode(const Table& keys) override { return inner->encode(withoutNulls(keys)); }
        Column find(const Table& keys) override { return inner->find(keys); }
        void load(const Table& keys) override { inner->load(keys); }
        int32_t size() override { return inner->size(); }
        int32_t idBound() const override { return inner->idBound(); }
        Table keys() override { return inner->keys(); }
        void retain(const Column& keep) override { inner->retain(keep); }
    };

    struct OneLaneClock final : EventClock {
        std::unique_ptr<EventClock> inner;

        Column advance(const Column* /*lanes*/, const Column& times, const RowCount& rows,
                       int32_t laneCount) override {
            return inner->advance(nullptr, times, rows, laneCount);
        }
        std::vector<LaneClock> read() override { return inner->read(); }
    };

    static Table withoutNulls(Table table) {
        for (Column& column : table.columns)
            if (column.type == Type::Float64)
                column.validity = {};
        return table;
    }

    Table spoiled(std::string_view check, const Table& table) const {
        return fault_ == check ? withoutNulls(table) : table;
    }

    std::string fault_;
    std::shared_ptr<Device> cpu_ = makeCpuDevice();
    cpu::Workers workers_{1};
    FaultyTensors tensors_{fault_, workers_};
    DeviceInfo info_{"cuda", "Test card", "GPU"};
};

} // namespace millrace::test
