#pragma once

#include "pipeline/engine/intake/source_reader.h"
#include "pipeline/plan/planner.h"

namespace millrace {

class Run;

/// The document as forms see it: its diagnostics, columns and proposals, under whatever a run or a sample
/// has shown of its sources.
class Outline {
public:
    void setDocument(Pipeline document, std::filesystem::path folder);
    void forgetSources();
    /// What a source with these settings was seen to carry. Ignored if the document has moved on.
    void learn(const StageSpec& source, std::shared_ptr<const Schema> schema);
    /// Why a source with these settings could not be sampled.
    void setTrouble(const StageSpec& source, const std::string& message);

    const Pipeline& document() const { return document_; }
    const std::filesystem::path& folder() const { return folder_; }
    const Plan& plan();

    /// Completes the statuses that `run`, which may be null, has given, and leaves one for each stage.
    void describe(Snapshot& snapshot, const Run* run);

private:
    bool isCurrent(const StageSpec& source) const;
    const Shape* nearestShape(const PlannedStage& stage) const;

    Pipeline document_;
    std::filesystem::path folder_;
    Schemas schemas_;
    std::map<std::string, std::string> troubles_;
    std::optional<Plan> plan_;
};

} // namespace millrace
