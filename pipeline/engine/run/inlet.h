#pragma once

#include "pipeline/engine/intake/source_reader.h"
#include "pipeline/engine/run/catch_up.h"
#include "pipeline/engine/run/meters.h"

namespace millrace {

/// A source stage within a run: its reader, and what has come from it.
struct Inlet {
    std::shared_ptr<Feed> feed;
    bool hasLag = false;
    bool bounded = false;
    bool finished = false;
    CatchUp catchUp;
    bool onlyFillsTable = false; ///< Every view and sink below it is below a table.
    int64_t messages = 0;
    int64_t problems = 0;
    size_t overtakenInARow = 0;
    double decodeMillis = 0;
    double decodeSeconds = 0; ///< In all.
    RateMeter waiting;
    std::vector<PartitionProgress> partitions;
    std::string lastWord; ///< The notice of the latest batch, if that had nothing else.
    int64_t heardAt = 0;
    int64_t nextSurveyAt = 0;
    std::unique_ptr<SourceReader> reader;

    /// Messages that are yet to be read.
    int64_t lag() const;
    /// From 0 to 1, if it is bounded and its size is known.
    std::optional<double> progress() const;
    std::string note() const;
    /// What it is waiting for, as a sentence, or nothing.
    std::string trouble() const;
};

} // namespace millrace
