#pragma once

#include "pipeline/engine/engine.h"
#include "pipeline/engine/intake/sequencer.h"
#include "pipeline/plan/stage_plan.h"

namespace millrace {

/// Reads one source on a thread of its own, until it ends, fails or is stopped.
class SourceReader {
public:
    struct Setup {
        std::shared_ptr<Feed> feed;
        std::shared_ptr<const SourcePlan> plan;
        SourceContext context;
        ReadLimits limits;
        Clock clock;
        std::shared_ptr<Timeline> timeline{}; ///< May be null.
    };
    using Deliver = std::function<void(Arrival, const std::stop_token&)>;

    /// The first batches are held back until there are enough messages to survey.
    SourceReader(Setup setup, Deliver deliver);

    /// Does not wait. The destructor does.
    void stop() { thread_.request_stop(); }

private:
    void run(const std::stop_token& stop);
    std::shared_ptr<const RawBatch> read(Source& source);
    bool worthSending(const RawBatch& batch);
    void release(const std::stop_token& stop);

    Setup setup_;
    Deliver deliver_;
    RawBatch scratch_;
    std::vector<int64_t> lastAtEnd_;
    std::vector<PartitionProgress> lastSent_;
    int64_t lastSentAt_ = noTime;
    std::vector<std::shared_ptr<const RawBatch>> held_;
    std::jthread thread_;
};

} // namespace millrace
