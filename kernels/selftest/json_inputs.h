#pragma once

#include "kernels/json/job.h"
#include "kernels/selftest/inputs.h"

namespace millrace::selftest {

/// Messages end to end, as a json::Job wants them.
class JsonMessages {
public:
    void add(std::string_view message);
    int32_t count() const { return static_cast<int32_t>(offsets_.size()) - 1; }
    size_t bytes() const { return offsets_.back(); }

    /// From message `first` on. With no `decodeOnHost`, a message that is referred is an error.
    Table decode(Device& device, const json::Layout& layout, int32_t first = 0,
                 decltype(json::Job::decodeOnHost) decodeOnHost = {}) const;

private:
    std::string bytes_ = std::string(json::Job::padding, '\0');
    std::vector<uint32_t> offsets_{0};
};

/// Takes each field from the top of a message.
json::Layout flatLayout(const std::vector<Field>& fields);

/// As in the main workload of `./dev bench`: about 130 bytes, with ts in milliseconds, one of 1,000 sensors,
/// and temp from 50 to 90. `first` numbers the first message.
JsonMessages sensorReadings(Inputs& inputs, int64_t first, int32_t count);

} // namespace millrace::selftest
