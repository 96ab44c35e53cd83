#include "app/command.h"
#include "app/connection_flags.h"
#include "app/interrupt.h"
#include "pipeline/headless/headless_run.h"

#include <csignal>

namespace millrace::app {

Action runCommand(CLI::App& command) {
    command.description("Run a pipeline with no window. Views are ignored.");
    command.footer(
        "Data goes to standard output, and progress and problems to standard error.\n"
        "Exit 0: finished, even with bad messages. Exit 1: the run failed. Exit 2: bad arguments or a "
        "bad pipeline.");
    const auto job = std::make_shared<HeadlessJob>();
    command.add_option("file", job->file, "The pipeline file")->required()->type_name("FILE");
    command.add_option("--device", job->device, "Where stages run")
        ->check(CLI::IsMember({"auto", "cuda", "cpu", "sim"}))
        ->capture_default_str();
    command
        .add_option("--set", job->settings, "Change a parameter; a list is written as JSON. Can be repeated")
        ->type_name("ID.PARAM=VALUE")
        ->allow_extra_args(false);
    command
        .add_option("--batch-rows", job->batchRows,
                    "The most messages in a batch; results do not depend on it")
        ->check(CLI::Range(1, 1 << 24))
        ->type_name("N");
    command.add_option("--stats", job->statsFile, "Write the run's counts to this file")->type_name("JSON");
    command
        .add_option("--group", job->group,
                    "Share the topic's partitions with every worker that has this id, and commit offsets")
        ->check([](const std::string& id) { return id.empty() ? "A group's id cannot be empty." : ""; })
        ->type_name("ID");
    command
        .add_option_function<int>(
            "--stop-within", [job](int seconds) { job->stopWithin = std::chrono::seconds(seconds); },
            "How long Ctrl+C may take to write the last results")
        ->check(CLI::Range(2, 3'600))
        ->default_str("2")
        ->type_name("SECONDS");

    return [job, flags = ConnectionFlags(command)] {
        const Interrupt interrupt;
        // For a report that nobody reads. A worker commits only what is written, so it may end anywhere.
        const std::jthread lastResort =
            interrupt.exitAfter(job->stopWithin - Deadline::toExit, RunFailed,
                                job->group ? "millrace: Stopped before the last offsets were committed, so "
                                             "their rows will be written again.\n"
                                           : "millrace: Stopped before the run's report could be written.\n",
                                [&] { return job->sinks->allEnded(); });
        // A reader that goes away is then a failed write, after which the other files are still closed.
        std::signal(SIGPIPE, SIG_IGN);
        try {
            return runHeadless(*job, flags.connect(), interrupt.token()) ? Done : RunFailed;
        } catch (const PipelineError& error) {
            throw UsageError(error.what());
        }
    };
}

} // namespace millrace::app
