#pragma once

#include "kernels/cpu/tensors.h"

namespace millrace::test {

/// The CPU's tensors, with one small mistake in what the self-test's check named `fault` covers.
class FaultyTensors final : public cpu::Tensors {
public:
    FaultyTensors(std::string fault, cpu::Workers& workers)
        : Tensors({}, workers), fault_(std::move(fault)) {}

    void forEach(int32_t rows, int32_t items, const TensorStep& step) override {
        TensorStep changed = step;
        if (auto* take = std::get_if<steps::TakeItem>(&changed); take != nullptr && fault_ == "packing")
            --take->index;
        if (auto* prepare = std::get_if<steps::Prepare>(&changed); prepare != nullptr && fault_ == "prepare")
            prepare->rule.smooth = false;
        if (auto* classes = std::get_if<steps::ClassColumns>(&changed);
            classes != nullptr && fault_ == "classes")
            classes->softmax = steps::Softmax::Never;
        Tensors::forEach(rows, items, changed);
    }
    Buffer pick(const Buffer& candidates, int32_t rows, int32_t count, const PickRule& rule) override {
        return Tensors::pick(candidates, rows, count,
                             {rule.most, fault_ == "boxes" ? 1 : rule.overlap, rule.acrossClasses});
    }
    Dense pool(const Dense& input, const Pooling& layer) override {
        return Tensors::pool(input, {layer.average && fault_ != "layers", layer.size, layer.stride});
    }
    Buffer multiply(const Gemm& product) override {
        Gemm changed = product;
        changed.transposesB = product.transposesB && fault_ != "learner";
        return Tensors::multiply(changed);
    }
    Buffer write(std::span<const std::byte> bytes) override {
        Buffer written = Tensors::write(bytes);
        // Of all that the self-test writes, only the model's seven rows of three floats have this size.
        if (fault_ == "model" && bytes.size() == sizeof(float) * 7 * 3)
            written.as<float>()[20] += 1;
        return written;
    }

private:
    std::string fault_;
};

} // namespace millrace::test
