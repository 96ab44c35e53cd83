#include "kernels/cpu/json_skeleton.h"

#include <algorithm>

namespace millrace::cpu {

void JsonSkeleton::learn(const json::LayoutView& layout, rows::Text message) {
    std::vector<std::pair<const char*, json::Rule>> cells;
    auto note = [&](const char* at, const json::Rule& rule) {
        cells.emplace_back(at, rule);
        return json::afterScalar(at);
    };
    json::scanMessage(layout, message, note);

    bones_.clear();
    auto cell = cells.begin();
    const char* end = message.data + message.size;
    const char* fixed = message.data;
    for (const char* at = json::afterSchemaPrefix(message); at < end;) {
        const char* after = json::afterScalar(at);
        if (after == nullptr || *json::afterBlanks(after) == ':') {
            at = after != nullptr ? after : at + 1;
            continue;
        }
        addBones(fixed, at);
        const bool isCell = cell != cells.end() && cell->first == at;
        bones_.back().then = isCell ? Then::Cell : Then::Scalar;
        if (isCell)
            bones_.back().rule = cell++->second;
        fixed = at = after;
    }
    addBones(fixed, end);
}

void JsonSkeleton::addBones(const char* from, const char* to) {
    for (; from < to; from += bones_.back().size) {
        Bone& bone = bones_.emplace_back();
        bone.size = static_cast<uint8_t>(std::min<size_t>(to - from, sizeof(Words)));
        std::memcpy(bone.words.data(), from, bone.size);
        std::memset(bone.mask.data(), 0xff, bone.size);
    }
}

} // namespace millrace::cpu
