#include "kernels/tensors/dense.h"

#include <algorithm>
#include <array>

namespace millrace {

std::string_view elementName(Element element) {
    constexpr std::array names{"float32", "float16", "float64", "int64", "int32", "int8", "uint8", "bool"};
    return names.at(static_cast<size_t>(element));
}

bool TensorType::fixed() const {
    return std::ranges::all_of(dims, [](int32_t size) { return size >= 0; });
}

int64_t TensorType::items() const {
    int64_t count = 1;
    for (const int32_t size : dims)
        count = std::min(count * size, mostItems + 1);
    return count;
}

TensorHeader TensorType::header() const {
    TensorHeader header{element, static_cast<uint8_t>(std::min<size_t>(dims.size(), TensorHeader::mostAxes))};
    std::copy_n(dims.begin(), header.axes, header.dims);
    return header;
}

std::string TensorType::text() const {
    std::string sizes;
    for (const int32_t size : dims)
        sizes += (sizes.empty() ? "" : ", ") + (size < 0 ? "?" : std::to_string(size));
    return std::string(elementName(element)) + "[" + sizes + "]";
}

TensorCell::TensorCell(std::string_view cell) : items(cell.data() + sizeof(TensorHeader)) {
    TensorHeader header;
    std::memcpy(static_cast<void*>(&header), cell.data(), sizeof header);
    type = {header.element, {header.dims, header.dims + header.axes}};
}

std::string tensorCell(const TensorType& type, const void* items) {
    std::string cell(type.columnBytes(), '\0');
    const TensorHeader header = type.header();
    std::memcpy(cell.data(), &header, sizeof header);
    std::copy_n(static_cast<const char*>(items), type.bytes(), cell.data() + sizeof header);
    return cell;
}

} // namespace millrace
