#pragma once

#include "kernels/json/job.h"
#include "kernels/table.h"

namespace millrace::json {

/// The first half of Device::decodeJson(). It must not outlive its device.
class QueuedScan {
public:
    virtual ~QueuedScan() = default;

    /// The second half, once, on any thread. `job` has the same messages and layout as before. It waits for
    /// the scan, unless the device has been waited for since that was queued.
    virtual Table finish(const Job& job) = 0;
    /// What the device spent on the copy and the scan. After finish().
    virtual double seconds() const = 0;
};

/// A Device that is also this can scan later batches while its stages work on this one. Thread-safe.
class ScanQueue {
public:
    virtual ~ScanQueue() = default;

    /// Does not wait, and refers nothing yet. There is at least one message.
    virtual std::unique_ptr<QueuedScan> queueScan(const Job& job) = 0;
};

} // namespace millrace::json
