// How a run goes on after its device has failed. A failed step leaves the stages' states half changed, so
// they are always rebuilt from history.
#include "pipeline/engine/run/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

/// Below this, a batch's own memory is no longer what fills a device.
constexpr int32_t leastRowsToShrink = 64;

} // namespace

void Run::halt() {
    halted_ = true;
    rewind_.reset();
    endInquiries();
}

bool Run::shrinkBatches() {
    if (largestPiece_ <= leastRowsToShrink || (options_.headless && !sinksThatCannotGoOn().empty()))
        return false;
    mostRows_ = std::max(std::exchange(largestPiece_, 0) / 4, leastRowsToShrink);
    largestPiece_ = mostRows_;
    journal_.addNotice(fmt::format("{} ran out of memory, so batches are now cut to {} rows.",
                                   device_->info().name, mostRows_));
    moveTo(device_);
    return true;
}

std::set<std::string> Run::sinksThatCannotGoOn() const {
    std::set<std::string> sinks;
    const Plan& plan = graph_.plan();
    for (const PlannedStage& stage : plan.stages) {
        if (!stage.plan || !stage.is(Category::Sink))
            continue;
        const bool needsAllRows =
            std::ranges::any_of(plan.withAncestors({stage.spec.inputs.front()}),
                                [&](const std::string& id) { return plan.find(id)->plan->keepsState(); });
        if (graph_.tookFailedStep(stage.spec.id) || (needsAllRows && !history_.complete()))
            sinks.insert(stage.spec.id);
    }
    return sinks;
}

void Run::moveTo(std::shared_ptr<Device> device) {
    Edit edit{graph_.plan().runnable()};
    for (const std::string& sink : reading_ ? sinksThatCannotGoOn() : std::set<std::string>{}) {
        std::erase_if(edit.target.stages, [&](const StageSpec& spec) { return spec.id == sink; });
        journal_.addNotice(
            fmt::format("Stage {} has stopped writing, since it could not go on exactly. Run again to "
                        "write everything.",
                        sink));
    }
    if (device != device_)
        mostRows_ = std::numeric_limits<int32_t>::max();
    pool_.setDevice(mostRows_ == std::numeric_limits<int32_t>::max() ? device : nullptr);

    sequencer_.dropDecoded();
    replay_.reset();
    rewind_.reset();
    endInquiries();
    history_.columns().setLimit(0);
    graph_.restart(device);
    graph_.load(edit.target, schemas_);
    device_ = std::move(device);
    limitColumns();
    for (const PlannedStage& stage : graph_.plan().stages)
        if (!stage.is(Category::Sink)) {
            edit.changed.insert(stage.spec.id);
            edit.replayed.stages.push_back(stage.spec);
        }
    Graph scratch(device_, folder_, learning());
    scratch.load(edit.replayed, schemas_);
    replay_ = std::make_unique<Replay>(std::move(edit), std::move(scratch), history_, pool_);
    halted_ = false;
    rebuilding_ = true;
    unreconciled_ = !options_.headless;
    doorbell_.ring();
}

} // namespace millrace
