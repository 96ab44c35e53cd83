#pragma once

#include "kernels/cuda/expr/kernel_cache.h"
#include "kernels/cuda/fourier.h"
#include "kernels/cuda/runtime/context.h"
#include "kernels/cuda/runtime/probe.h"
#include "kernels/cuda/tensors/tensors.h"
#include "kernels/json/scan_queue.h"
#include "kernels/kernel_host.h"

namespace millrace::cuda {

class Evaluator;

class CudaDevice : public Device, public KernelHost, public TransferLog, public json::ScanQueue {
public:
    CudaDevice(DeviceInfo info, const GpuOptions& options, CodeFormat codeFormat);
    ~CudaDevice() override;

    const DeviceInfo& info() const override { return info_; }
    size_t memoryInUse() const override { return context_.memoryInUse(); }

    Table upload(HostTable table) override;
    Table decodeJson(const json::Job& job) override;
    std::unique_ptr<json::QueuedScan> queueScan(const json::Job& job) override;
    HostTable download(const Table& table) override;
    int32_t count(const RowCount& rows) override;

    Marker mark() override;
    double secondsBetween(const Marker& from, const Marker& to) override;
    std::vector<Transfer> takeTransfers(bool goOn) override { return context_.takeTransfers(goOn); }

    std::vector<Column> evaluate(const Program& program, const Table& input) override;

    Table filter(const Table& table, const Column& keep) override;
    Table repeat(const Table& table, int32_t times) override;
    Table gather(const Table& table, const Column& indices, const RowCount& rows) override;
    Table concat(std::span<const Table> tables) override;
    Table sort(const Table& table, std::span<const SortKey> keys) override;

    Column fourier(const Column& samples, int32_t size, int32_t frames) override;
    bool hasFourier() const override { return Fourier::available(); }

    TensorUnit& tensors() override { return tensors_; }
    void launch(const std::string& source, const std::string& entry, unsigned blocks, unsigned threads,
                std::span<void*> arguments) override;

    std::unique_ptr<Dictionary> makeDictionary(std::vector<Field> keys) override;
    std::unique_ptr<Accumulator> makeAccumulator(Reduction reduction, Type input) override;
    std::unique_ptr<EventClock> makeEventClock() override;
    std::unique_ptr<KeyedScan> makeScan(const ScanRule& rule) override;
    std::unique_ptr<MovingWindow> makeMovingWindow(const MovingRule& rule) override;

protected:
    const Context& context() const { return context_; }

private:
    /// The context, once the calling thread is on its GPU and no earlier error stands.
    const Context& enter() const;

    DeviceInfo info_;
    Context context_;
    std::unique_ptr<Evaluator> evaluator_;
    Fourier fourier_{context_};
    Tensors tensors_{context_};
    KernelCache userKernels_{context_};
};

} // namespace millrace::cuda
