#pragma once

#include "pipeline/engine/graph.h"
#include "pipeline/engine/history/edit.h"
#include "pipeline/engine/history/history.h"
#include "pipeline/engine/history/playback.h"

namespace millrace {

/// An edit on its way: the changed stages take in history, and then what has come since, until they have
/// caught up with the stages that are live.
class Replay {
public:
    Replay(Edit edit, Graph graph, const History& history, DecodePool& pool);

    Edit& edit() { return edit_; }
    Graph& graph() { return graph_; }

    /// A batch that the live stages have just taken.
    void append(const FedBatch& batch);
    /// The next batch, if it is ready.
    std::shared_ptr<DecodeJob> pop() { return playback_.pop(); }
    bool caughtUp() const { return playback_.empty(); }
    /// Once it has caught up: if it took only the end of history and that left a view empty, it starts again
    /// with all of it and returns true.
    bool startOverIfShort(const History& history, std::shared_ptr<Device> device);

private:
    Edit edit_;
    Graph graph_;
    Playback playback_;
    bool shortened_ = false;
};

} // namespace millrace
