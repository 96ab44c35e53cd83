#include "pipeline/graph/stage_type.h"

#include <algorithm>
#include <array>

namespace millrace {
namespace stages {

// CMake lists the files of pipeline/stages/.
#define MILLRACE_STAGE(describe) StageType describe();
#include "stage_list.inc"
#undef MILLRACE_STAGE

} // namespace stages

const ParamType* StageType::param(std::string_view name) const {
    const auto found = std::ranges::find(params, name, &ParamType::name);
    return found == params.end() ? nullptr : &*found;
}

std::span<const StageType> stageTypes() {
    static const std::vector<StageType> types = [] {
        std::vector<StageType> all;
#define MILLRACE_STAGE(describe) all.push_back(stages::describe());
#include "stage_list.inc"
#undef MILLRACE_STAGE
        std::ranges::sort(all, {}, [](const StageType& type) { return std::pair(type.category, type.rank); });
        return all;
    }();
    return types;
}

const StageType* findStageType(std::string_view name) {
    const auto found = std::ranges::find(stageTypes(), name, &StageType::name);
    return found == stageTypes().end() ? nullptr : &*found;
}

std::string_view categoryTitle(Category category) {
    constexpr std::array titles{"Sources", "Shape", "Summarise", "Models", "Views", "Sinks"};
    return titles.at(static_cast<size_t>(category));
}

} // namespace millrace
