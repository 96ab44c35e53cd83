#include "kernels/selftest/json_inputs.h"

#include <array>
#include <cstdio>

namespace millrace::selftest {

void JsonMessages::add(std::string_view message) {
    bytes_.insert(offsets_.back(), message);
    offsets_.push_back(offsets_.back() + static_cast<uint32_t>(message.size()));
}

Table JsonMessages::decode(Device& device, const json::Layout& layout, int32_t first,
                           decltype(json::Job::decodeOnHost) decodeOnHost) const {
    if (!decodeOnHost)
        decodeOnHost = [](std::span<const int32_t> referred) -> json::HostRows {
            throw DeviceError("plain message " + std::to_string(referred.front()) +
                              " was referred to the host");
        };
    return device.decodeJson({bytes_, std::span(offsets_).subspan(first), layout, std::move(decodeOnHost)});
}

json::Layout flatLayout(const std::vector<Field>& fields) {
    json::Layout layout(fields, json::Action::Skip);
    for (int column = 0; column < std::ssize(fields); ++column)
        layout.addKey(json::rootNode, fields[column].name, layout.taking(column));
    return layout;
}

JsonMessages sensorReadings(Inputs& inputs, int64_t first, int32_t count) {
    JsonMessages messages;
    std::array<char, 256> text{};
    for (int64_t number = first; number < first + count; ++number) {
        const int64_t sensor = inputs.below(1'000);
        const double temp = static_cast<double>(5'000 + inputs.below(4'000)) / 100;
        std::snprintf(text.data(), text.size(),
                      R"({"ts":%ld,"sensor":"s-%07ld","temp":%g,"site":"plant-%ld","vibration":%g,)"
                      R"("status":"ok","seq":%ld,"fw":"2.4.1"})",
                      1'767'225'600'000 + number * 36 / 100, sensor, temp, sensor % 4,
                      static_cast<double>(inputs.below(1'000)) / 1'000, number);
        messages.add(text.data());
    }
    return messages;
}

} // namespace millrace::selftest
