#pragma once

#include "pipeline/engine/graph.h"
#include "pipeline/engine/history/playback.h"

namespace millrace {

/// What work beside the live stages needs of the run.
struct RunAccess {
    DecodePool& pool;
    const ColumnCache& columns;
    /// Plans the stages with the run's schemas, and nothing taken in.
    std::function<std::unique_ptr<Graph>(const Pipeline&)> makeGraph;
    /// Feeds the messages from `row` up to `end`.
    std::function<void(Graph& graph, DecodeJob& job, int32_t row, int32_t end)> pass;
};

/// Stages of their own, and the pieces of history that they are yet to take.
class SideRun {
public:
    struct Piece {
        FedBatch batch;
        int32_t begin = 0;
        int32_t end = 0;
    };

    SideRun(const RunAccess& run, const Pipeline& stages);

    void append(Piece piece);
    /// Feeds the next piece. Returns false if there is none, or it waits for decoding.
    bool step();
    bool done() const { return waiting_.empty(); }
    /// The piece that is being fed.
    const Piece& current() const { return waiting_.front(); }
    Graph& graph() const { return *graph_; }

private:
    const RunAccess& run_;
    std::unique_ptr<Graph> graph_;
    Playback playback_;
    std::deque<Piece> waiting_;
};

} // namespace millrace
