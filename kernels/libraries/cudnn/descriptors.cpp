#include "kernels/libraries/cudnn/descriptors.h"

#include "kernels/out_of_memory.h"

#include <array>

namespace millrace::cudnn {
namespace {

constexpr const char* describing = "describing a layer";

Described startDescribing(cudnnTensorDescriptor_t input) {
    Described described{std::vector<int>(8), std::vector<int>(4)};
    int* at = described.input.data();
    cudnnDataType_t type{};
    check(CUDNN(cudnnGetTensor4dDescriptor)(input, &type, at, at + 1, at + 2, at + 3, at + 4, at + 5, at + 6,
                                            at + 7),
          describing);
    return described;
}

template <class... Numbers>
std::vector<double> listOf(Numbers... numbers) {
    return {static_cast<double>(numbers)...};
}

} // namespace

const SharedLibrary& library() {
    static const SharedLibrary cudnn(MILLRACE_LIBRARY_FOLDER, "libcudnn.so." + std::to_string(CUDNN_MAJOR),
                                     "A layer on the GPU needs cuDNN",
                                     "`millrace doctor` says how to install it.");
    return cudnn;
}

std::string version() {
    if (!library().loaded())
        return {};
    const size_t number = CUDNN(cudnnGetVersion)();
    return std::to_string(number / 10000) + "." + std::to_string(number / 100 % 100) + "." +
           std::to_string(number % 100);
}

void check(cudnnStatus_t status, const char* doing) {
    if (status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED)
        throw OutOfDeviceMemory(std::string("cuDNN ran out of memory while ") + doing + ".");
    if (status != CUDNN_STATUS_SUCCESS)
        throw DeviceError(std::string("cuDNN failed with ") + CUDNN(cudnnGetErrorString)(status) + " while " +
                          doing + ".");
}

Owned<cudnnTensorDescriptor_t> tensorOf(const TensorType& type, int32_t rows) {
    auto tensor = create(CUDNN(cudnnCreateTensorDescriptor), CUDNN(cudnnDestroyTensorDescriptor), describing);
    // An activation takes any shape, and treats every item alike.
    const std::vector dims =
        type.dims.size() == 3 ? type.dims : std::vector{1, 1, static_cast<int32_t>(type.items())};
    check(CUDNN(cudnnSetTensor4dDescriptor)(tensor.get(), CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, rows, dims[0],
                                            dims[1], dims[2]),
          describing);
    return tensor;
}

Owned<cudnnFilterDescriptor_t> filtersOf(const TensorType& input, const Convolution& layer) {
    auto filters =
        create(CUDNN(cudnnCreateFilterDescriptor), CUDNN(cudnnDestroyFilterDescriptor), describing);
    // With groups, the filters of all are counted, but the channels of only one.
    check(CUDNN(cudnnSetFilter4dDescriptor)(filters.get(), CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, layer.filters,
                                            input.dims[0] / layer.groups, layer.height, layer.width),
          describing);
    return filters;
}

Owned<cudnnConvolutionDescriptor_t> descriptorOf(const Convolution& layer) {
    auto convolution =
        create(CUDNN(cudnnCreateConvolutionDescriptor), CUDNN(cudnnDestroyConvolutionDescriptor), describing);
    check(CUDNN(cudnnSetConvolution2dDescriptor)(convolution.get(), layer.padHeight, layer.padWidth,
                                                 layer.stride, layer.stride, 1, 1, CUDNN_CROSS_CORRELATION,
                                                 CUDNN_DATA_FLOAT),
          describing);
    check(CUDNN(cudnnSetConvolutionGroupCount)(convolution.get(), layer.groups), describing);
    // The default would let newer GPUs round their input to TF32, and so differ from the CPU.
    check(CUDNN(cudnnSetConvolutionMathType)(convolution.get(), CUDNN_FMA_MATH), describing);
    return convolution;
}

Owned<cudnnActivationDescriptor_t> descriptorOf(Activation function) {
    constexpr std::array modes{CUDNN_ACTIVATION_RELU, CUDNN_ACTIVATION_CLIPPED_RELU, CUDNN_ACTIVATION_ELU,
                               CUDNN_ACTIVATION_SIGMOID, CUDNN_ACTIVATION_TANH};
    auto activation =
        create(CUDNN(cudnnCreateActivationDescriptor), CUDNN(cudnnDestroyActivationDescriptor), describing);
    // The coefficient is the ceiling of a clipped ReLU, and ELU's alpha.
    check(CUDNN(cudnnSetActivationDescriptor)(activation.get(), modes.at(static_cast<size_t>(function)),
                                              CUDNN_PROPAGATE_NAN, function == Activation::Relu6 ? 6 : 1),
          describing);
    return activation;
}

Owned<cudnnPoolingDescriptor_t> descriptorOf(const Pooling& layer) {
    auto pooling =
        create(CUDNN(cudnnCreatePoolingDescriptor), CUDNN(cudnnDestroyPoolingDescriptor), describing);
    check(CUDNN(cudnnSetPooling2dDescriptor)(
              pooling.get(), layer.average ? CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING : CUDNN_POOLING_MAX,
              CUDNN_PROPAGATE_NAN, layer.size, layer.size, 0, 0, layer.stride, layer.stride),
          describing);
    return pooling;
}

Described describe(const Dense& input, const Convolution& layer) {
    const auto tensor = tensorOf(input.type, input.rows);
    const auto convolution = descriptorOf(layer);
    Described described = startDescribing(tensor.get());
    int* out = described.output.data();
    check(CUDNN(cudnnGetConvolution2dForwardOutputDim)(convolution.get(), tensor.get(),
                                                       filtersOf(input.type, layer).get(), out, out + 1,
                                                       out + 2, out + 3),
          describing);
    std::array<int, 7> n{};
    cudnnConvolutionMode_t mode{};
    cudnnDataType_t type{};
    cudnnMathType_t maths{};
    check(CUDNN(cudnnGetConvolution2dDescriptor)(convolution.get(), n.data(), &n[1], &n[2], &n[3], &n[4],
                                                 &n[5], &mode, &type),
          describing);
    check(CUDNN(cudnnGetConvolutionGroupCount)(convolution.get(), &n[6]), describing);
    check(CUDNN(cudnnGetConvolutionMathType)(convolution.get(), &maths), describing);
    described.settings = listOf(n[0], n[1], n[2], n[3], n[4], n[5], mode, type, n[6], maths);
    return described;
}

Described describe(const Dense& input, const Pooling& layer) {
    const auto tensor = tensorOf(input.type, input.rows);
    const auto pooling = descriptorOf(layer);
    Described described = startDescribing(tensor.get());
    int* out = described.output.data();
    check(
        CUDNN(cudnnGetPooling2dForwardOutputDim)(pooling.get(), tensor.get(), out, out + 1, out + 2, out + 3),
        describing);
    std::array<int, 6> n{};
    cudnnPoolingMode_t mode{};
    cudnnNanPropagation_t nans{};
    check(CUDNN(cudnnGetPooling2dDescriptor)(pooling.get(), &mode, &nans, n.data(), &n[1], &n[2], &n[3],
                                             &n[4], &n[5]),
          describing);
    described.settings = listOf(mode, nans, n[0], n[1], n[2], n[3], n[4], n[5]);
    return described;
}

Described describe(const Dense& input, Activation function) {
    Described described = startDescribing(tensorOf(input.type, input.rows).get());
    described.output.assign(described.input.begin(), described.input.begin() + 4);
    cudnnActivationMode_t mode{};
    cudnnNanPropagation_t nans{};
    double coefficient = 0;
    check(CUDNN(cudnnGetActivationDescriptor)(descriptorOf(function).get(), &mode, &nans, &coefficient),
          describing);
    described.settings = listOf(mode, nans, coefficient);
    return described;
}

} // namespace millrace::cudnn
