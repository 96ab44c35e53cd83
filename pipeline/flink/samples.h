#pragma once

#include "pipeline/plan/planner.h"

namespace millrace::flink {

/// What an export has to know of a source's messages.
struct Sample {
    std::shared_ptr<const Schema> schema;
    std::string failure{};  ///< Why no message was seen, as a sentence.
    std::string encoding{}; ///< What the messages are, unless that is plain JSON objects.
    std::set<std::string>
        oddKeys{}; ///< Those with a dot or a bracket, which a name cannot tell from nesting.
    bool hasTombstones = false;
    TextList guessed{}; ///< The fields whose types come from the way they are used.
};

using Samples = std::map<std::string, Sample>;

/// Reads the newest messages of each source of a valid pipeline. One that cannot be read is no error.
Samples takeSamples(const Pipeline& pipeline, const SourceContext& context);
Schemas schemasOf(const Samples& samples);

} // namespace millrace::flink
