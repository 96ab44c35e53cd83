// How a run answers questions about its rows, beside its live stages.
#include "pipeline/engine/run/run.h"

#include <utility>

namespace millrace {

RunAccess Run::makeAccess() {
    return {pool_, history_.columns(),
            [this](const Pipeline& stages) {
                auto graph = std::make_unique<Graph>(device_, folder_, learning());
                graph->load(stages, schemas_);
                return graph;
            },
            [this](Graph& graph, DecodeJob& job, int32_t row, int32_t end) { pass(graph, job, row, end); }};
}

void Run::trace(TraceRequest request, std::promise<Traced> promise) {
    if (trace_)
        trace_->fail("A later search took this one's place.");
    trace_ = std::make_unique<Trace>(access_, graph_.plan(), history_.all(), std::move(request),
                                     std::move(promise));
    if (halted_)
        endInquiries();
}

void Run::peek(const std::string& id, std::optional<int64_t> upTo) {
    if (std::pair asked(id, upTo); std::exchange(peekAsked_, asked) != asked)
        restartPeek();
}

void Run::restartPeek() {
    const PlannedStage* stage = halted_ ? nullptr : graph_.plan().find(peekAsked_.first);
    const bool hasRows = stage != nullptr && stage->plan && stage->type->output != Output::None;
    peek_ = hasRows
                ? std::make_unique<Peek>(access_, graph_.plan(), *stage, history_.all(), peekAsked_.second)
                : nullptr;
    updateDecodePlans();
}

std::shared_ptr<const PeekedRows> Run::peeked() const {
    return peek_ ? peek_->rows() : nullptr;
}

bool Run::stepInquiries() {
    int count = 0;
    while (peek_ && count < replayedForEachLive && peek_->step())
        ++count;
    for (int left = replayedForEachLive; trace_ && left > 0; --left, ++count) {
        const Graph* before = trace_->graph();
        const bool worked = trace_->step();
        if (trace_->ended())
            trace_.reset();
        // Between its legs the trace leaves the fields as they are, since the next wants much the same.
        if (!trace_ || (before == nullptr && trace_->graph() != nullptr))
            updateDecodePlans();
        if (!worked)
            break;
    }
    return count > 0;
}

std::vector<Graph*> Run::sideGraphs() const {
    std::vector<Graph*> graphs{replay_ ? &replay_->graph() : nullptr, peek_ ? &peek_->graph() : nullptr,
                               trace_ ? trace_->graph() : nullptr};
    std::erase(graphs, nullptr);
    return graphs;
}

void Run::endInquiries() {
    if (trace_)
        trace_->fail("The run changed before the search was done. Try again.");
    trace_.reset();
    peek_.reset();
}

} // namespace millrace
