#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace millrace::playground {

/// Makes up the messages of one topic. The same seed and the same times give the same messages.
class Generator {
public:
    struct Message {
        int32_t partition = 0;
        std::string_view key;
        std::string_view value;
    };

    virtual ~Generator() = default;

    /// The message for this time, in microseconds, which never goes back. Valid until the next call.
    /// One with an empty value is not sent.
    virtual Message next(int64_t time) = 0;
};

template <class Made>
std::unique_ptr<Generator> create(uint64_t seed) {
    return std::make_unique<Made>(seed);
}

struct GeneratorType {
    std::string_view topic;
    std::string_view description;
    /// The mock cluster keeps 5 MiB a partition, so their number decides how long a reader may stall.
    int32_t partitions = 1;
    std::unique_ptr<Generator> (*create)(uint64_t seed) = nullptr;
    /// Messages a second, whatever the playground's rate, since its story depends on that. 0 follows the
    /// playground.
    double ownRate = 0;
    /// With a rate of its own, it starts with this much of its past, so that its story shows at once.
    double backlogSeconds = 60;
};

/// Each is defined by a file in generators/.
std::span<const GeneratorType> generatorTypes();

} // namespace millrace::playground
