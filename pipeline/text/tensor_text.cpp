#include "pipeline/text/tensor_text.h"

#include "kernels/tensors/dense.h"

#include <fmt/format.h>

namespace millrace {
namespace {

void appendItem(std::string& text, const TensorCell& tensor, int64_t index, bool brief) {
    const Element element = tensor.type.element;
    const double value = tensor.real(index);
    const auto out = std::back_inserter(text);
    if (element == Element::Bool)
        text += value != 0 ? "true" : "false";
    else if (isWhole(element))
        fmt::format_to(out, "{}", loadWhole(element, tensor.items, index));
    else if (!std::isfinite(value))
        text += "null";
    else if (brief)
        fmt::format_to(out, "{:.4g}", value);
    else if (element == Element::Float64)
        fmt::format_to(out, "{}", value);
    else
        fmt::format_to(out, "{}", static_cast<float>(value));
}

void appendAxis(std::string& text, const TensorCell& tensor, size_t axis, int64_t& next, bool brief) {
    if (axis == tensor.type.dims.size())
        return appendItem(text, tensor, next++, brief);
    text += '[';
    for (int32_t index = 0; index < tensor.type.dims[axis]; ++index) {
        text += index == 0 ? "" : brief ? ", " : ",";
        appendAxis(text, tensor, axis + 1, next, brief);
    }
    text += ']';
}

std::string spell(const TensorCell& tensor, bool brief) {
    std::string text;
    int64_t next = 0;
    appendAxis(text, tensor, 0, next, brief);
    return text;
}

} // namespace

std::string tensorJson(std::string_view cell) {
    return spell(TensorCell(cell), false);
}

std::string tensorSummary(std::string_view cell) {
    constexpr int64_t mostShown = 12;
    const TensorCell tensor(cell);
    return tensor.type.items() <= mostShown ? spell(tensor, true) : tensor.type.text();
}

} // namespace millrace
