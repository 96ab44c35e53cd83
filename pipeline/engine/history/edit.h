#pragma once

#include "pipeline/plan/planner.h"

namespace millrace {

/// What a run should become after the document has changed.
struct Edit {
    Pipeline target; ///< Every stage of it can run.
    /// The stages that need a new state, from history. Never a sink.
    std::set<std::string> changed;
    /// `changed`, and the ancestors that a replay needs scratch copies of.
    Pipeline replayed;
};

/// Whether a state built under one is valid under the other.
bool sameState(const StageSpec& a, const StageSpec& b);
/// Whether they differ only in their place on the canvas.
bool sameSettings(const StageSpec& a, const StageSpec& b);

/// A stage with an error keeps the settings that are running. Sinks never change or join, and while they
/// are `writing`, neither do the stages that feed them.
Edit planEdit(const Pipeline& document, const Plan& running, bool writing, const Schemas& schemas,
              const std::filesystem::path& folder);

} // namespace millrace
