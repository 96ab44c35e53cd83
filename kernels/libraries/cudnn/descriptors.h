#pragma once

#include "kernels/libraries/cudnn.h"
#include "kernels/libraries/shared_library.h"

#include <cudnn.h>

#define CUDNN(function) MILLRACE_FUNCTION(::millrace::cudnn::library(), function)

namespace millrace::cudnn {

const SharedLibrary& library();
/// `doing` completes "cuDNN failed while ...".
void check(cudnnStatus_t status, const char* doing);

/// Owns a handle or a descriptor.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudnnStatus_t (*)(Handle)>;

template <class Handle>
Owned<Handle> create(cudnnStatus_t (*make)(Handle*), cudnnStatus_t (*destroy)(Handle), const char* doing) {
    Handle handle = nullptr;
    check(make(&handle), doing);
    return {handle, destroy};
}

/// Float32, packed, as NCHW.
Owned<cudnnTensorDescriptor_t> tensorOf(const TensorType& type, int32_t rows);
Owned<cudnnFilterDescriptor_t> filtersOf(const TensorType& input, const Convolution& layer);
Owned<cudnnConvolutionDescriptor_t> descriptorOf(const Convolution& layer);
Owned<cudnnActivationDescriptor_t> descriptorOf(Activation function);
Owned<cudnnPoolingDescriptor_t> descriptorOf(const Pooling& layer);

} // namespace millrace::cudnn
