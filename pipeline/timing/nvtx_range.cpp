#include "pipeline/timing/nvtx_range.h"

#include <nvtx3/nvToolsExt.h>

namespace millrace {

NvtxRange::NvtxRange(const char* name) {
    // NVTX would set itself up in the first call, and rewrite its table of functions while other threads read
    // it.
    [[maybe_unused]] static const bool ready = (nvtxInitialize(nullptr), true);
    nvtxRangePushA(name);
}

NvtxRange::~NvtxRange() {
    nvtxRangePop();
}

} // namespace millrace
