#include "pipeline/stages/sink/sink_plan.h"
#include "pipeline/text/text.h"

namespace millrace::stages {
namespace {

class WriteFilePlan final : public SinkPlan {
public:
    explicit WriteFilePlan(Planning& planning) : SinkPlan(planning), path_(planning.path("path")) {
        const std::string extension = lowerCase(path_.extension().string());
        if (extension == ".gz")
            planning.fail("path", "Files ending in .gz cannot be written. Use .jsonl, .csv or .parquet.");
        format_ =
            planning.has("format") ? planning.text("format") : extension.substr(extension.empty() ? 0 : 1);
        if (format_ != "csv" && format_ != "spreadsheet" && format_ != "parquet")
            format_ = "jsonl";
        if (planning.text("existing") != "append")
            return;
        if (format_ != "jsonl")
            planning.fail("existing", "Only JSON lines can be appended to.");
        mode_ = OutputFile::Mode::AppendLines;
    }

private:
    Spooler::Open opener(const StageContext& /*context*/) const override {
        return [path = path_, format = format_, mode = mode_,
                holdBack = input().bounded && input().schema](const Patience& patience) {
            if (format == "jsonl")
                return makeJsonLinesWriter(path, patience, mode);
            return format == "parquet" ? makeParquetWriter(path, patience)
                                       : makeCsvWriter(path, holdBack, format == "spreadsheet", patience);
        };
    }

    std::string target() const override { return outputName(path_); }

    std::filesystem::path path_;
    std::string format_;
    OutputFile::Mode mode_ = OutputFile::Mode::Replace;
};

} // namespace

StageType writeFile() {
    return {
        .name = "write_file",
        .title = "Write file",
        .category = Category::Sink,
        .summary = "Writes rows as JSON lines, CSV or Parquet.",
        .help =
            "Columns that start with _ are written only if a stage above kept or "
            "grouped by them. Totals from a Group are written once a second when live, and once at the end "
            "of a bounded run. A Parquet file can be read once the run has ended or been stopped.",
        .output = Output::None,
        .params =
            {
                {.name = "path",
                 .label = "Path",
                 .kind = ParamKind::OutputPath,
                 .help = "The file, relative to the pipeline file, or - for standard output.",
                 .required = true,
                 .example = "results.jsonl"},
                {.name = "format",
                 .label = "Format",
                 .kind = ParamKind::Choice,
                 .help = "Without it, .csv gives csv, .parquet gives parquet and any other path jsonl. "
                         "spreadsheet is CSV in which no text can be taken for a formula.",
                 .example = "by the path",
                 .choices = {"jsonl", "csv", "parquet", "spreadsheet"}},
                {.name = "existing",
                 .label = "If it exists",
                 .kind = ParamKind::Choice,
                 .help = "Whether each run replaces the file, or adds its lines to the end. Only jsonl can "
                         "be added to.",
                 .fallback = "replace",
                 .choices = {"replace", "append"},
                 .advanced = true},
            },
        .example = {{"path", "results.csv"}},
        .describe =
            [](const StageSpec& spec) {
                return spec.text("path") == "-" ? "standard output" : spec.text("path");
            },
        .plan = [](Planning& planning) { return std::make_shared<WriteFilePlan>(planning); },
    };
}

} // namespace millrace::stages
