#include "pipeline/plan/fusion.h"

#include "kernels/program.h"

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

/// A longer program would run short of registers, and take long to compile.
constexpr size_t mostNodes = 96;

const Fusable* fusable(const PlannedStage& stage) {
    return dynamic_cast<const Fusable*>(stage.plan.get());
}

/// The stage that alone reads that one, or -1.
int onlyReader(const Plan& plan, int index) {
    int reader = -1;
    for (int below = index + 1; below < std::ssize(plan.stages); ++below)
        if (std::ranges::count(plan.stages[below].inputs, index) > 0 && std::exchange(reader, below) >= 0)
            return -1;
    return reader;
}

} // namespace

std::map<std::string, Fusion> planFusions(const Plan& plan) {
    std::map<std::string, Fusion> fusions;
    std::set<int> taken;
    for (int first = 0; first < std::ssize(plan.stages); ++first) {
        std::vector<std::string> stages;
        std::vector<Projection::Link> links;
        size_t nodes = 0;
        int launches = 0;
        for (int index = first;
             index >= 0 && !taken.contains(index) && fusable(plan.stages[index]) != nullptr;
             index = onlyReader(plan, index)) {
            const std::vector<Projection::Link> own = fusable(plan.stages[index])->links();
            for (const Projection::Link& link : own)
                nodes += link.projection->program().nodes.size();
            if (nodes > mostNodes)
                break;
            for (const Projection::Link& link : own) {
                links.push_back(link);
                launches += link.projection->program().outputs.empty() ? 0 : 1;
            }
            stages.push_back(plan.stages[index].spec.id);
            taken.insert(index);
        }
        if (launches > 1)
            fusions[plan.stages[first].spec.id] = {std::move(stages), Projection::fused(links)};
    }
    return fusions;
}

} // namespace millrace
