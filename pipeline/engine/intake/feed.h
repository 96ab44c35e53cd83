#pragma once

#include "pipeline/engine/coverage.h"
#include "pipeline/engine/raw_batch.h"
#include "pipeline/formats/decode_plan.h"
#include "pipeline/graph/pipeline.h"

#include <atomic>

namespace millrace {

/// One read of one source stage. Changing the stage starts a new one.
struct Feed {
    StageSpec spec;
    /// Set by the engine, and read by the decoding threads. Null until the first schema is known.
    std::atomic<std::shared_ptr<const DecodePlan>> decodePlan;
    std::atomic<int64_t> waitedMicros = 0; ///< By its reader, to hand batches on.
    std::atomic<bool> fillsTable = false;  ///< See Plan::tableSources().
    std::atomic<bool> refers = false;      ///< Its last batch had messages that the device left to the host.
    bool lostBatches = false;              ///< History has dropped some.
    std::atomic<bool> loaded = false; ///< Its reader has handed on all that the source held at the start.
};

/// A raw batch that has its place in the one order. Its bytes are padded for the Decoder.
struct FedBatch {
    std::shared_ptr<Feed> feed;
    std::shared_ptr<const RawBatch> raw;
    /// The Problem::field of each problem of it that has been counted. Copies share it, so that a replay
    /// counts only those of fields that were not read before.
    std::shared_ptr<std::set<std::string>> counted = std::make_shared<std::set<std::string>>();

    // Set as the run takes it in.
    int64_t number = 0; ///< Among the run's batches.
    int64_t place = 0;  ///< How many messages of all sources came before it.
    Coverage coverage{};
    bool overtaken = false; ///< Newer messages of its source were already waiting.
};

} // namespace millrace
