#pragma once

#include "kernels/simulator/trace.h"

#include <memory>

namespace millrace::sim {

/// While it lives, the kernels that its thread launches are traced. Other threads' are left alone.
class Recorder {
public:
    static constexpr std::size_t mostLaunches = 64;

    Recorder() { current() = this; }
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder() { current() = nullptr; }

    /// The calling thread's, or null.
    static Recorder*& current();

    /// The source of the next kernel that is not a linked one.
    std::string source;
    /// Each is filled in when its stream gets to it.
    std::vector<std::shared_ptr<RecordedLaunch>> launches;
};

} // namespace millrace::sim
