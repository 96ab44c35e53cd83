#pragma once

#include "pipeline/graph/pipeline.h"
#include "pipeline/playground/lab/lab_state.h"

namespace millrace {

/// A text, a pipeline to change, and goals that are checked against what really runs. docs/lessons.md has the
/// format of its folder.
struct Lesson {
    /// What it takes to meet one goal.
    struct Solution {
        std::map<std::string, std::map<std::string, Param>> params; ///< By stage.
        std::string kafka; ///< JSON, for applyLabSettings(). May be empty.
        std::optional<LabAction> press;
    };
    struct Goal {
        std::string text;
        std::string check; ///< A condition on Measures.
        Solution solution;
    };

    std::string title;
    std::string text; ///< Markdown.
    Pipeline pipeline;
    std::string device;             ///< Empty if any will do.
    std::optional<LabSettings> lab; ///< Set if the lesson uses the lab.
    std::vector<Goal> goals;        ///< To be met in order.
};

/// Gives a file of a lesson's folder by its name, or nothing if there is none.
using LessonFiles = std::function<std::optional<std::string>(const std::string& name)>;

/// Throws PipelineError, with the file and the cause.
Lesson readLesson(const LessonFiles& files);

/// Changes those that the JSON object names. Throws PipelineError.
LabSettings applyLabSettings(LabSettings settings, const std::string& json);

} // namespace millrace
