// Stands in for a profiler: NVTX loads it through NVTX_INJECTION64_PATH, and it prints each range.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

namespace {

int push(const char* name) {
    std::fprintf(stderr, "push %s\n", name);
    return 0;
}

int pop() {
    std::fputs("pop\n", stderr);
    return 0;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name.
extern "C" __attribute__((visibility("default"))) int
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exportTable) {
    const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(exportTable(NVTX_ETID_CALLBACKS));
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size) == 0)
        return 0;
    *table[NVTX_CBID_CORE_RangePushA] =
        reinterpret_cast<NvtxFunctionPointer>(reinterpret_cast<void (*)()>(push));
    *table[NVTX_CBID_CORE_RangePop] =
        reinterpret_cast<NvtxFunctionPointer>(reinterpret_cast<void (*)()>(pop));
    return 1;
}
