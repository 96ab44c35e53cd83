#include "app/command.h"
#include "app/connection_flags.h"
#include "pipeline/files/replace_file.h"
#include "pipeline/flink/job.h"
#include "pipeline/formats/writing/output_file.h"
#include "pipeline/plan/planner.h"

#include <fmt/format.h>

namespace millrace::app {

Action exportCommand(CLI::App& command) {
    struct Arguments {
        std::string engine;
        std::string file;
        std::string output;
    };
    const auto arguments = std::make_shared<Arguments>();
    command.description("Write a pipeline as a Flink SQL job.");
    command.footer(
        "The types of fields come from each source's newest messages, or are guessed if it cannot be read.\n"
        "Exit 2: a bad pipeline, or a stage that has no equivalent.");
    command.add_option("engine", arguments->engine, "What is to run the job")
        ->required()
        ->check(CLI::IsMember({"flink"}));
    command.add_option("file", arguments->file, "The pipeline file")->required()->type_name("FILE");
    command.add_option("-o,--output", arguments->output, "Write to this file, not to standard output")
        ->type_name("SQL");

    return [arguments, flags = ConnectionFlags(command)] {
        const auto& [engine, file, output] = *arguments;
        if (!output.empty() && overwrites(output, file))
            throw UsageError("--output would overwrite the pipeline file. Choose another file.");
        FlinkJob job;
        try {
            job = exportToFlink(loadPipeline(file),
                                {flags.connect(), std::filesystem::path(file).parent_path()});
        } catch (const PipelineError& error) {
            throw UsageError(error.what());
        }
        for (const std::string& note : job.notes)
            fmt::print(stderr, "note: {}\n", note);
        if (output.empty() || isStream(output))
            OutputFile(output.empty() ? "-" : output).write(job.sql);
        else
            replaceFile(output, [&](const WriteBytes& write) { write(job.sql); });
        return Done;
    };
}

} // namespace millrace::app
