#include "pipeline/files/file_source.h"
#include "pipeline/files/paced_source.h"
#include "pipeline/plan/planning.h"

namespace millrace::stages {
namespace {

std::shared_ptr<const StagePlan> plan(Planning& planning) {
    auto source = std::make_shared<SourcePlan>(planning.input().schema, true);
    const std::filesystem::path path = planning.path("path");
    const std::string format = planning.text("format");
    const bool json =
        format == "json" || (format == "auto" && contentExtension(path).find("json") != std::string::npos);
    source->format = json               ? MessageFormat::Json
                     : format == "text" ? MessageFormat::Text
                                        : MessageFormat::Unknown;
    const std::string time = planning.text("time");
    const double speed = planning.number("speed").value_or(0);
    if (speed < 0 || (speed > 0 && time.empty()))
        planning.fail("speed", speed < 0 ? "A speed cannot be negative."
                                         : "To set a pace, also name the field that holds the time.");
    source->pauses = speed > 0;
    source->open = [=, text = format == "text" ? TextFormat::Text
                                               : parseTextFormat(format)](const SourceContext& context) {
        auto file = openFileSource(path, context, text);
        if (!time.empty() && !context.sample)
            file = paceSource(std::move(file), time, speed, context.stop);
        return file;
    };
    return source;
}

} // namespace

StageType file() {
    return {
        .name = "file",
        .title = "File",
        .category = Category::Source,
        .rank = 1,
        .summary = "Reads a file of JSON, CSV, TSV, Parquet, Avro or lines of text, or a folder of images.",
        .help =
            "The file may be gzipped. Each line or row is a message of partition 0, whose _offset is its "
            "number. _key is null, and so is _time unless a field is named for it. A folder gives each of "
            "its JPEG and PNG files as a message, with its name in header('file').",
        .inputs = 0,
        .output = Output::Rows,
        .params =
            {{.name = "path",
              .label = "Path",
              .kind = ParamKind::InputPath,
              .help = "The file, relative to the pipeline file.",
              .required = true,
              .example = "events.jsonl"},
             {.name = "time",
              .label = "Time",
              .help = "A field whose timestamp, date-time or epoch number becomes each message's _time.",
              .example = "none"},
             {.name = "speed",
              .label = "Speed",
              .help = "Paces the file by that time: 1 as it happened, 60 a minute each second.",
              .example = "full speed",
              .choices = {"1", "10", "60", "3600"}},
             {.name = "format",
              .label = "Format",
              .kind = ParamKind::Choice,
              .help =
                  "How to read a file that is not Parquet or Avro. auto goes by its content and its name.",
              .fallback = "auto",
              .choices = {"auto", "json", "csv", "text"},
              .advanced = true}},
        .example = {{"path", "events.jsonl.gz"}},
        .describe =
            [](const StageSpec& spec) {
                return std::filesystem::path(spec.text("path")).filename().string();
            },
        .plan = plan,
    };
}

} // namespace millrace::stages
