// Our descriptors against the real cuDNN, which needs no GPU for them. The numbers of its enums are
// cudnn.h's.
#include "kernels/device.h"
#include "kernels/libraries/cublas.h"
#include "kernels/libraries/cudnn.h"
#include "tests/support/test.h"

using namespace millrace;

namespace {

using Sizes = std::vector<int>;
using Settings = std::vector<double>;

Sizes withRows(int rows, const TensorType& type) {
    return {rows, type.dims[0], type.dims[1], type.dims[2]};
}

} // namespace

class CudnnTest : public QObject {
    Q_OBJECT

    const Dense maps_{{Element::Float32, {6, 9, 14}}, 5};

private Q_SLOTS:
    void theLibrariesLoad() {
        QVERIFY(cudnn::version().starts_with("9."));
        QVERIFY(cublas::version().starts_with("12."));
    }

    void aConvolutionIsDescribedAsWeMeanIt() {
        const cudnn::Described described = cudnn::describe(maps_, Convolution{12, 3, 5, 6, 2, 1, 2});
        QCOMPARE(described.input, (Sizes{5, 6, 9, 14, 6 * 9 * 14, 9 * 14, 14, 1}));
        QCOMPARE(described.output, (Sizes{5, 12, 5, 7}));
        // Padding, strides, no dilation, cross-correlation, float32, the groups, and no tensor cores.
        QCOMPARE(described.settings, (Settings{1, 2, 2, 2, 1, 1, 1, 0, 6, 3}));
    }

    void everyConvolutionHasTheShapeThatWeAllocate() {
        for (const int height : {1, 3, 9})
            for (const int width : {1, 5, 13})
                for (const int stride : {1, 2, 3, 64})
                    for (const int groups : {1, 6})
                        for (const int pad : {0, 1}) {
                            const Convolution layer{
                                12, height, width, groups, stride, pad * (height / 2), pad * (width / 2)};
                            QCOMPARE(cudnn::describe(maps_, layer).output,
                                     withRows(5, layer.result(maps_.type)));
                        }
    }

    void everyPoolingHasTheShapeThatWeAllocate() {
        for (const int size : {1, 2, 3, 9})
            for (const int stride : {1, 2, 5, 64})
                for (const bool average : {false, true}) {
                    const Pooling layer{average, size, stride};
                    const cudnn::Described described = cudnn::describe(maps_, layer);
                    QCOMPARE(described.output, withRows(5, layer.result(maps_.type)));
                    QCOMPARE(described.settings, (Settings{average ? 2.0 : 0, 1, 1.0 * size, 1.0 * size, 0, 0,
                                                           1.0 * stride, 1.0 * stride}));
                }
    }

    void activationsHaveTheirModes() {
        for (const auto& [function, mode] : {std::pair(Activation::Sigmoid, 0.0),
                                             {Activation::Relu, 1},
                                             {Activation::Tanh, 2},
                                             {Activation::Relu6, 3},
                                             {Activation::Elu, 4}})
            QCOMPARE(cudnn::describe(maps_, function).settings, (Settings{mode, 1, mode == 3 ? 6.0 : 1}));
        QCOMPARE(cudnn::describe({{Element::Float32, {10}}, 2}, Activation::Relu).output,
                 (Sizes{2, 1, 1, 10}));
    }

    void whatItRefusesIsAnError() {
        QVERIFY_THROWS_EXCEPTION(DeviceError, cudnn::describe(maps_, Convolution{.stride = 0}));
    }
};

MILLRACE_TEST(CudnnTest)
#include "cudnn_test.moc"
