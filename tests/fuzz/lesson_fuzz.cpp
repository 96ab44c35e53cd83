#include "pipeline/lessons/lesson.h"
#include "tests/fuzz/target.h"

namespace millrace::fuzz {
namespace {

void run(std::string_view input) {
    try {
        const Lesson lesson = readLesson([&](const std::string& name) {
            return std::optional<std::string>(name == "pipeline.json" ? input : "text");
        });
        require(!lesson.goals.empty());
        for (const Lesson::Goal& goal : lesson.goals)
            require(lesson.lab || (goal.solution.kafka.empty() && !goal.solution.press));
    } catch (const PipelineError& error) {
        require(std::string_view(error.what()).starts_with("pipeline.json: "));
    }
}

const Target target(
    "lesson",
    {R"({"millrace": 1, "title": "T", "stages": [{"id": "k", "type": "kernel", "params": {"source": "k.cu"}}],
"lesson": {"device": "sim", "kafka": {"rate": 5, "key": "order", "stopped": [2]}, "goals": [{"text": "Do it.",
"check": "kafka.lag < k.lanes", "solution": {"stages": {"k": {"block": 64}}, "kafka": {"skew": 0.5}, "press": "elect"}}]}})"},
    run);

} // namespace
} // namespace millrace::fuzz
