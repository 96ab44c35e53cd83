#include "kernels/libraries/cublas.h"
#include "kernels/libraries/shared_library.h"
#include "kernels/out_of_memory.h"

#include <cublas_v2.h>

// The header's short names are macros for those that end in _v2, which are what the library exports.
#define CUBLAS(function) MILLRACE_FUNCTION(library(), function)

namespace millrace::cublas {
namespace {

const SharedLibrary& library() {
    static const SharedLibrary cublas(
        MILLRACE_LIBRARY_FOLDER, "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR),
        "Learning on the GPU needs cuBLAS", "`millrace doctor` says how to install it.");
    return cublas;
}

void check(cublasStatus_t status, const char* doing) {
    if (status == CUBLAS_STATUS_ALLOC_FAILED)
        throw OutOfDeviceMemory(std::string("cuBLAS ran out of memory while ") + doing + ".");
    if (status != CUBLAS_STATUS_SUCCESS)
        throw DeviceError(std::string("cuBLAS failed with ") + CUBLAS(cublasGetStatusName)(status) +
                          " while " + doing + ".");
}

} // namespace

std::string version() {
    if (!library().loaded())
        return {};
    int major = 0;
    int minor = 0;
    check(CUBLAS(cublasGetProperty)(MAJOR_VERSION, &major), "telling its version");
    check(CUBLAS(cublasGetProperty)(MINOR_VERSION, &minor), "telling its version");
    return std::to_string(major) + "." + std::to_string(minor);
}

Multiplier::Multiplier(const NativeGpu& gpu) {
    cublasHandle_t handle = nullptr;
    const auto destroy = CUBLAS(cublasDestroy_v2);
    check(CUBLAS(cublasCreate_v2)(&handle), "starting");
    handle_.reset(handle, destroy);
    check(CUBLAS(cublasSetStream_v2)(handle, static_cast<cudaStream_t>(gpu.stream)), "choosing its stream");
}

void Multiplier::multiply(const Gemm& product, double* result) const {
    static const auto dgemm = CUBLAS(cublasDgemm_v2);
    // By default these are read on the host, before the call returns. With a beta of 0, C may hold anything.
    const double alpha = 1;
    const double beta = 0;
    check(dgemm(handle_.get(), CUBLAS_OP_N, product.transposesB ? CUBLAS_OP_T : CUBLAS_OP_N, product.m,
                product.n, product.k, &alpha, product.a.as<double>(), product.leadOfA(),
                product.b.as<double>(), product.leadOfB(), &beta, result, product.leadOfC()),
          "multiplying");
}

} // namespace millrace::cublas
