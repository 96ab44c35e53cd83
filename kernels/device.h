#pragma once

#include "kernels/host_table.h"
#include "kernels/keyed.h"
#include "kernels/ordered.h"

#include <functional>
#include <optional>
#include <stdexcept>

namespace millrace {

struct Program;
class TensorUnit;

namespace json {
struct Job;
}

struct DeviceInfo {
    std::string kind;               ///< "cpu", "cuda" or "sim".
    std::string name;               ///< For people: the card's name, or "CPU, 8 threads, AVX2".
    std::string badge;              ///< For a node on the canvas: "CPU", "GPU" or "SIM".
    std::optional<size_t> memory{}; ///< The bytes that were free when it was opened, if it has its own.
    bool librariesOnHost = false;   ///< Calls to libraries run on the CPU, though the rest does not.
    bool paysForLaunches = false;   ///< Starting a small operation costs more than running it.
};

/// A device cannot be opened or cannot go on. The text names the cause.
class DeviceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct SortKey {
    int column = 0;
    bool descending = false;
};

/// A point in a device's queue of work.
using Marker = std::shared_ptr<void>;

/// Column operations. They only enqueue work, in order, unless they say that they wait. They take empty
/// input, keep column names, and throw DeviceError. One thread drives a device, but upload(), decodeJson()
/// and memoryInUse() may be called from any, and their tables handed to that thread.
class Device {
public:
    virtual ~Device() = default;

    virtual const DeviceInfo& info() const = 0;
    virtual size_t memoryInUse() const = 0;

    virtual Table upload(HostTable table) = 0;
    /// The payload columns of the messages that are kept. The count is exact. Waits, but not for other work.
    virtual Table decodeJson(const json::Job& job) = 0;
    /// Waits.
    virtual HostTable download(const Table& table) = 0;
    /// Waits, unless the count is exact.
    virtual int32_t count(const RowCount& rows) = 0;

    virtual Marker mark() = 0;
    /// Waits for `to`.
    virtual double secondsBetween(const Marker& from, const Marker& to) = 0;

    /// The program's outputs, unnamed, with the rows of `input`.
    virtual std::vector<Column> evaluate(const Program& program, const Table& input) = 0;

    /// The rows where `keep` (Bool) is true, in order.
    virtual Table filter(const Table& table, const Column& keep) = 0;
    /// Each row `times` times running.
    virtual Table repeat(const Table& table, int32_t times) = 0;
    /// Row `indices[i]` of `table` for each of `rows`. `indices` is Int64 and in range; a null index gives
    /// a row of nulls. Waits if a column has offsets.
    virtual Table gather(const Table& table, const Column& indices, const RowCount& rows) = 0;
    /// One or more tables with the same types, end to end, in buffers of just the size needed. The count
    /// is exact. Waits.
    virtual Table concat(std::span<const Table> tables) = 0;
    /// Stable, with nulls last in either direction. Text compares by bytes. May wait.
    virtual Table sort(const Table& table, std::span<const SortKey> keys) = 0;

    /// The discrete Fourier transform, unscaled, of `frames` frames of an even `size` that lie end to end in
    /// `samples` (Float64, no nulls). Gives for each frame `size / 2 + 1` pairs of rows: real, then
    /// imaginary.
    virtual Column fourier(const Column& samples, int32_t size, int32_t frames) = 0;
    /// Whether the library behind fourier() is there. Without it, that throws an error that says what to
    /// install.
    virtual bool hasFourier() const = 0;

    /// For the thread that drives the device. It lives as long as the device.
    virtual TensorUnit& tensors() = 0;

    virtual std::unique_ptr<Dictionary> makeDictionary(std::vector<Field> keys) = 0;
    virtual std::unique_ptr<Accumulator> makeAccumulator(Reduction reduction, Type input) = 0;
    virtual std::unique_ptr<EventClock> makeEventClock() = 0;
    virtual std::unique_ptr<KeyedScan> makeScan(const ScanRule& rule) = 0;
    virtual std::unique_ptr<MovingWindow> makeMovingWindow(const MovingRule& rule) = 0;
};

} // namespace millrace
