#include "pipeline/timing/nvtx_range.h"

#include <nvtx3/nvToolsExt.h>

namespace millrace {

NvtxRange::NvtxRange(const char* name) {
    nvtxRangePushA(name);
}

NvtxRange::~NvtxRange() {
    nvtxRangePop();
}

} // namespace millrace
