#pragma once

namespace millrace {

/// Names what the calling thread does, for Nsight Systems. It costs next to nothing while no profiler
/// listens.
class NvtxRange {
public:
    explicit NvtxRange(const char* name);
    NvtxRange(const NvtxRange&) = delete;
    NvtxRange& operator=(const NvtxRange&) = delete;
    ~NvtxRange();
};

} // namespace millrace
