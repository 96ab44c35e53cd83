#include "app/connection_flags.h"
#include "app/interrupt.h"
#include "app/number_check.h"
#include "pipeline/kafka/replay.h"

#include <fmt/format.h>

namespace millrace::app {
namespace {

struct Arguments {
    std::string topic;
    std::string file;
    std::string format = "auto";
    ReplayOptions options;
};

ExitCode produce(const Arguments& arguments, const Connection& connection) {
    const Interrupt interrupt;
    ReplayOptions options = arguments.options;
    options.format = parseTextFormat(arguments.format);
    options.stop = interrupt.token();
    options.onNotice = [](const std::string& notice) { fmt::print(stderr, "{}\n", notice); };
    ReplayResult result;
    try {
        result = replayFile(arguments.file == "-" ? "/dev/stdin" : arguments.file, connection,
                            arguments.topic, options);
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }

    fmt::print(stderr, "{} {} message{} to {}.\n", result.stopped ? "Stopped after writing" : "Wrote",
               result.confirmed, result.confirmed == 1 ? "" : "s", arguments.topic);
    if (result.withoutKey > 0)
        fmt::print(stderr, "{} had no {} and went without a key.\n", result.withoutKey, options.keyField);
    if (result.withoutTime > 0)
        fmt::print(stderr, "{} had no time in {} and took the time of sending.\n", result.withoutTime,
                   options.timeField);
    if (result.skipped > 0)
        fmt::print(stderr, "Skipped {} that could not be made into a message.\n", result.skipped);
    return result.skipped > 0 && result.confirmed == 0 && !result.stopped ? RunFailed : Done;
}

} // namespace

Action produceCommand(CLI::App& command) {
    command.description("Replay a file into a topic, and wait until every message is confirmed.");
    command.footer("Examples:\n"
                   "  millrace produce edits edits.jsonl.gz -b localhost:9092 --partitions 6\n"
                   "  millrace produce quakes quakes.jsonl -b localhost:9092 --time time --speed 60\n"
                   "  millrace produce orders orders.parquet -b localhost:9092 --key customer\n"
                   "  millrace produce camera frames/ -b localhost:9092 --rate 10\n"
                   "  millrace produce orders-copy saved-by-tail.jsonl -b localhost:9092 --records");
    const auto arguments = std::make_shared<Arguments>();
    ReplayOptions& options = arguments->options;
    command.add_option("TOPIC", arguments->topic, "The topic to write to")->required()->type_name("");
    command
        .add_option("FILE", arguments->file,
                    "JSON, lines of text, or a table (CSV, TSV, Parquet, Avro) whose rows go as JSON "
                    "objects; also gzipped; - is standard input; or a folder of JPEG and PNG frames")
        ->required()
        ->type_name("");
    command
        .add_option("--key", options.keyField, "The field that gives each record its key, such as user.id")
        ->type_name("FIELD");
    CLI::Option* time =
        command.add_option("--time", options.timeField, "The field that gives each record its time")
            ->type_name("FIELD");
    CLI::Option* speed =
        command
            .add_option("--speed", options.speed,
                        "Keep the pauses between those times: 1 is real time, 60 a minute a second")
            ->check(between(1e-6, 1e12))
            ->needs(time);
    command.add_option("--rate", options.rate, "Send this many messages, or frames, a second")
        ->check(between(1e-3, 1e9))
        ->excludes(speed);
    command
        .add_option("--partitions", options.partitions,
                    "Create the topic, if it is missing, with this many partitions")
        ->check(between(1, 100'000));
    CLI::Option* format = command
                              .add_option("--format", arguments->format,
                                          "Take a text file as this, whatever its name and content")
                              ->check(CLI::IsMember({"auto", "json", "csv", "text"}));
    command
        .add_flag("--records", options.records,
                  "Put back what tail or the browser's export wrote, with keys, headers and tombstones")
        ->excludes(format);
    const ConnectionFlags flags(command);
    return [arguments, flags] { return produce(*arguments, flags.connection()); };
}

} // namespace millrace::app
