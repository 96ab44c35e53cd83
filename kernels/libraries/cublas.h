#pragma once

#include "kernels/tensors/tensor_unit.h"

struct cublasContext;

namespace millrace::cublas {

/// Such as "12.9", or empty if it is missing.
std::string version();

/// TensorUnit::multiply() for a real GPU, which is the calling thread's.
class Multiplier {
public:
    explicit Multiplier(const NativeGpu& gpu);

    void multiply(const Gemm& product, double* result) const;

private:
    std::shared_ptr<cublasContext> handle_;
};

} // namespace millrace::cublas
