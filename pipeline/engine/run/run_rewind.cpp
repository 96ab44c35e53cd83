// How a run shows an earlier place of its history.
#include "pipeline/engine/run/run.h"

namespace millrace {

void Run::rewindTo(int64_t place) {
    if (halted_)
        return;
    if (!rewind_)
        rewind_ = std::make_unique<Rewind>(access_, history_, graph_.plan());
    rewind_->moveTo(place);
}

std::optional<int64_t> Run::rewindPlace() const {
    return rewind_ ? std::optional(rewind_->wanted()) : std::nullopt;
}

bool Run::stepRewind() {
    // An edit would have it start over, and a new still must be seen before the next move hides it.
    const Rewind::Still* before = still();
    int count = 0;
    while (rewind_ && !replay_ && count < replayedForEachLive && still() == before && rewind_->step())
        ++count;
    return count > 0;
}

const Rewind::Still* Run::still() const {
    return rewind_ ? rewind_->still().get() : nullptr;
}

void Run::describeStill(Snapshot& snapshot) const {
    const Rewind::Still& shown = *still();
    snapshot.rewound = true;
    snapshot.shownPlace = shown.place;
    for (auto& [id, status] : snapshot.stages) {
        if (inlets_.contains(id) || graph_.plan().find(id)->is(Category::Sink))
            continue;
        const auto found = shown.stages.find(id);
        const StageStatus then = found != shown.stages.end() ? found->second : StageStatus();
        status.view = then.view;
        status.alerts = then.alerts;
        status.coverage = then.coverage;
        status.note = then.note;
        status.rowsIn = then.rowsIn;
        status.rowsOut = then.rowsOut;
        status.lateRows = then.lateRows;
    }
}

} // namespace millrace
