#pragma once

#include "kernels/device.h"

namespace millrace {

/// One copy between the host and a device.
struct Transfer {
    bool toDevice = false;
    size_t bytes = 0;
    Marker began; ///< For Device::secondsBetween().
    Marker ended;
};

/// A Device that is also this has memory of its own, and can time its copies. Thread-safe.
class TransferLog {
public:
    virtual ~TransferLog() = default;

    /// The copies that were queued since the last call. Later ones are noted only if `goOn`, since each then
    /// costs two events.
    virtual std::vector<Transfer> takeTransfers(bool goOn) = 0;
};

} // namespace millrace
