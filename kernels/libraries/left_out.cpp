// Stands in for the libraries that a build of kernels/ alone did not find.
#include "kernels/device.h"
#include "kernels/libraries/cudnn.h"
#include "kernels/libraries/onnx.h"

namespace millrace {

#ifdef MILLRACE_NO_CUDNN
std::string cudnn::version() {
    return {};
}

std::unique_ptr<cudnn::Layers> cudnn::openLayers(TensorUnit& /*unit*/) {
    throw DeviceError("A layer on the GPU needs cuDNN. Install it, and build again.");
}
#endif

#ifdef MILLRACE_NO_ONNX
std::string onnx::version() {
    return {};
}

bool onnx::hasCudaProvider() {
    return false;
}

std::shared_ptr<onnx::Session> onnx::openSession(const ModelSource& /*source*/,
                                                 const std::optional<NativeGpu>& /*gpu*/) {
    throw ModelError("A model needs ONNX Runtime. Install it, and build again.");
}
#endif

} // namespace millrace
