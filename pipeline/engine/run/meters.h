#pragma once

#include "pipeline/engine/snapshot.h"

#include <deque>

namespace millrace {

/// Turns a count that only grows into rates.
class RateMeter {
public:
    void sample(double seconds, double total);
    /// Over about the last `span` seconds.
    double rate(double span) const;
    /// Steady enough to read on a wire, also when rows come in rare bursts.
    double steadyRate() const;
    std::vector<float> recent() const { return {recent_.begin(), recent_.end()}; }

private:
    std::deque<std::pair<double, double>> samples_;
    std::deque<float> recent_;
};

/// The whole run's throughput, latency and lag over time.
class RunMeter {
public:
    static constexpr int64_t microsBetweenSamples = 250'000;

    void addBatch(int32_t messages, size_t bytes, int64_t latencyMicros);
    void sample(double seconds, int64_t lag);
    void describe(Snapshot& snapshot) const;

private:
    struct Delay {
        int64_t micros = 0;
        int32_t messages = 0;
    };

    int64_t messages_ = 0;
    int64_t bytes_ = 0;
    RateMeter messageRate_;
    RateMeter byteRate_;
    std::deque<std::vector<Delay>> delays_{1}; ///< For each of the last few samples.
    std::deque<Metrics> metrics_;
};

} // namespace millrace
