#pragma once

#include "kernels/json/scanner.h"

#include <array>
#include <cstring>
#include <vector>

namespace millrace::cpu {

/// A message with holes for its scalars. One producer's messages mostly differ only in those, and the rest is
/// compared in a fraction of the time that scanning it takes. What fits is what the scanner would take.
class JsonSkeleton {
public:
    /// From a message that the scanner takes.
    void learn(const json::LayoutView& layout, rows::Text message);

    /// As json::scanMessage(), but false too for a message of another shape.
    template <class Take>
    bool fits(rows::Text message, Take& take) const {
        const char* at = message.data;
        for (const Bone& bone : bones_) {
            Words words;
            std::memcpy(words.data(), at, sizeof words);
            if ((((words[0] ^ bone.words[0]) & bone.mask[0]) | ((words[1] ^ bone.words[1]) & bone.mask[1])) !=
                0)
                return false;
            at += bone.size;
            if (bone.then != Then::Nothing)
                at = bone.then == Then::Cell ? take(at, bone.rule) : json::afterScalar(at);
            if (at == nullptr)
                return false;
        }
        return !bones_.empty() && at == message.data + message.size;
    }

private:
    using Words = std::array<uint64_t, 2>;
    enum class Then : uint8_t { Nothing, Scalar, Cell };

    /// Up to 16 fixed bytes.
    struct Bone {
        Words words{};
        Words mask{};
        uint8_t size = 0;
        Then then = Then::Nothing;
        json::Rule rule;
    };

    void addBones(const char* from, const char* to);

    std::vector<Bone> bones_;
};

} // namespace millrace::cpu
