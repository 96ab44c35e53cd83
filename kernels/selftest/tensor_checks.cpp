// Our own kernels for tensors.
#include "kernels/selftest/checks.h"
#include "kernels/selftest/tensor_inputs.h"

namespace millrace::selftest {
namespace {

HostColumn picturesOf(Inputs& inputs, const std::vector<std::pair<int32_t, int32_t>>& sizes) {
    HostColumn pictures("", Type::Tensor);
    for (const auto& [height, width] : sizes) {
        const HostDense pixels(inputs, {Element::UInt8, {height, width, 3}}, 1, 0, 255);
        pictures.appendText(tensorCell(pixels.type, pixels.words.data()));
    }
    return pictures;
}

} // namespace

void checkPacking(Trial& trial) {
    for (const int32_t rows : {1, 33})
        for (int element = 0; element <= static_cast<int>(Element::Bool); ++element) {
            const TensorType type{static_cast<Element>(element), {3, 3}};
            trial.about({rows}, type.text());
            const HostDense own(trial.inputs, type, rows, -300, 300);
            const HostTable numbers =
                tableOf({trial.inputs.awkward(Type::Float64, rows, 0),
                         trial.inputs.awkward(Type::Int64, rows, 0), trial.inputs.flags(rows, 50)});
            trial.compare([&](Device& device) {
                TensorUnit& unit = device.tensors();
                const Column tensors = unpack(unit, own.on(device));
                std::vector<Part> parts{{tensors, type}};
                for (const Column& column : device.upload(numbers).columns)
                    parts.push_back({column});
                const Dense mixed = pack(unit, parts, rows, {type.element, {12}});
                return std::vector{device.download({{rows}, {tensors, takeItem(unit, mixed, 10)}}),
                                   itemsOf(device, mixed), itemsOf(device, packFloats(unit, parts[0], rows))};
            });
        }
}

void checkPrepare(Trial& trial) {
    const HostColumn pictures = picturesOf(trial.inputs, {{1, 1}, {5, 23}, {19, 7}, {9, 11}});
    for (int variant = 0; variant < 6; ++variant) {
        const PrepareRule rule{{11, 9, static_cast<Fit>(variant % 4)},
                               static_cast<Channels>(variant % 3),
                               variant % 2 == 1,
                               variant >= 3,
                               114,
                               {0.5F, 0.25F, 2},
                               {-1, 0, 3}};
        trial.about({pictures.rows}, "variant " + std::to_string(variant));
        trial.compare(
            [&](Device& device) {
                return std::vector{
                    itemsOf(device, prepare(device.tensors(), place(device, pictures), pictures.rows, rule))};
            },
            1e-6);
    }
}

void checkClasses(Trial& trial) {
    for (const int32_t classes : {1, 31, 33, 300})
        for (const double high : {1.0, 4.0}) {
            trial.about({3}, std::to_string(classes) + " classes");
            // Halves repeat, so some scores are equal.
            const HostDense scores(trial.inputs, {Element::Float16, {classes}}, 3, high - 1, high);
            trial.compare(
                [&](Device& device) {
                    TensorUnit& unit = device.tensors();
                    const Dense floats = packFloats(unit, {unpack(unit, scores.on(device)), scores.type}, 3);
                    return std::vector{
                        device.download(bestClasses(unit, floats, 3, steps::Softmax::UnlessProbabilities))};
                },
                1e-12);
        }
}

void checkBoxes(Trial& trial) {
    constexpr int32_t frames = 2;
    constexpr int32_t classes = 3;
    const HostColumn pictures = picturesOf(trial.inputs, {{5, 23}, {19, 7}});
    for (int number = 0; number <= static_cast<int>(BoxLayout::FastestDet); ++number) {
        const auto layout = static_cast<BoxLayout>(number);
        trial.about({frames}, "layout " + std::to_string(number));
        // The anchors of YOLOX at this size, and more than a block has threads.
        const DetectRule rule{layout,
                              315,
                              classes,
                              21,
                              number == 0 ? 1 : 0,
                              layout == BoxLayout::YoloX,
                              0.5F,
                              {160, 96, Fit::Letterbox},
                              {12, 0.3F, number % 2 == 0}};
        const HostDense output(trial.inputs, {Element::Float32, {rule.anchors, 5 + classes}}, frames, 0, 1);
        trial.compare(
            [&](Device& device) {
                const Column placed = place(device, pictures);
                const DetectInput input{
                    output.on(device), output.on(device), number == 1 ? nullptr : &placed, {1, 0, 1}};
                return std::vector{device.download(bestBoxes(device.tensors(), input, rule))};
            },
            1e-6);
    }
}

} // namespace millrace::selftest
