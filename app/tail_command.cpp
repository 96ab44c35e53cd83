#include "app/connection_flags.h"
#include "app/interrupt.h"
#include "pipeline/browse/tail.h"
#include "pipeline/kafka/client/waiting.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

namespace millrace::app {
namespace {

struct Arguments {
    std::string topic;
    std::string from;
    std::string until;
    std::string where;
    std::string format;
    std::string keyFormat;
    std::string schema;
    std::string message;
    ReadScope scope;
    std::optional<int64_t> count;
    bool noUnwrap = false;
};

browse::ScanJob jobOf(const Arguments& arguments, const ConnectionFlags& flags) {
    try {
        browse::ScanJob job{.topic = arguments.topic,
                            .range = {parseFrom(arguments.from), parseUntil(arguments.until)},
                            .scope = arguments.scope,
                            .query = {MessageQuery::Sql, arguments.where},
                            .most = arguments.count,
                            .mergeByTime = true};
        if (arguments.from.empty() && !job.range.bounded())
            job.range.from = {ReadStart::Last, 10};
        const FormatOptions formats{.value = parseEncoding(arguments.format),
                                    .key = parseEncoding(arguments.keyFormat),
                                    .schema = arguments.schema,
                                    .messageType = arguments.message,
                                    .unwrap = !arguments.noUnwrap};
        browse::makeMatcher(job.query); // A bad condition is told before a password is asked for.
        job.connection = flags.connection();
        job.formats = std::make_shared<const MessageFormats>(formats, job.connection.registry);
        return job;
    } catch (const std::exception& error) {
        throw UsageError(error.what());
    }
}

ExitCode tail(const browse::ScanJob& job) {
    const Interrupt interrupt;
    // A reader that has stopped reading, such as a pager, would block the last write for ever.
    const std::jthread lastResort = interrupt.exitAfter(std::chrono::seconds(1), Done);
    std::signal(SIGPIPE, SIG_IGN);
    browse::TailResult result;
    try {
        result = browse::tailTopic(job, STDOUT_FILENO, interrupt.token(),
                                   [](const std::string& notice) { fmt::print(stderr, "{}\n", notice); });
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    } catch (const browse::QueryError& error) {
        throw UsageError(error.what());
    }
    if (result.complete && result.undecoded > 0)
        fmt::print(stderr, "{} of {} did not decode: see \"error\" in {}.\n", result.undecoded,
                   result.printed == 1 ? "1 record" : fmt::format("{} records", result.printed),
                   result.undecoded == 1 ? "its line" : "their lines");
    return result.complete && result.lacksField ? BadArguments : Done;
}

} // namespace

Action tailCommand(CLI::App& command) {
    command.description(
        "Print a topic's records, one JSON line each. By default, the last 10 and all that follow.");
    command.footer(
        "Examples:\n"
        "  millrace tail sensors --cluster playground --where \"status = 'fault'\"\n"
        "  millrace tail orders -b localhost:9092 --from '15m ago' --until end\n"
        "  millrace tail orders -F client.properties --partition 3 --from 4200 --count 1\n\n"
        "Exit 0: finished or stopped, even with bad messages. Exit 1: the read failed. Exit 2: bad "
        "arguments.");
    const auto arguments = std::make_shared<Arguments>();
    command.add_option("TOPIC", arguments->topic, "The topic to read")->required()->type_name("");
    command
        .add_option("--from", arguments->from,
                    "beginning, end, -N for the last N, an offset, an ISO time or '15m ago'; with --until, "
                    "beginning by default")
        ->type_name("START");
    command
        .add_option("--until", arguments->until, "Stop at end, an ISO time or '15m ago', and merge by time")
        ->type_name("STOP");
    command.add_option("--where", arguments->where, "Print only the records for which this is true")
        ->type_name("SQL");
    command.add_option("-c,--count", arguments->count, "Stop after printing so many")
        ->check(CLI::Range(int64_t{1}, std::numeric_limits<int64_t>::max()).description(""))
        ->type_name("N");
    command
        .add_option("-p,--partition", arguments->scope.partitions, "Read only these partitions, as in 0,3")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N");
    command.add_flag("--aborted", arguments->scope.showAborted, "Include aborted and open transactions");
    command
        .add_option(
            "--format", arguments->format,
            "Of values: auto (the default), json, avro, protobuf, msgpack, csv, integer, text or bytes")
        ->type_name("FORMAT");
    command.add_option("--key-format", arguments->keyFormat, "The same, for keys")->type_name("FORMAT");
    command.add_option("--schema", arguments->schema, "An .avsc or .proto file, for values")
        ->type_name("FILE");
    command
        .add_option("--message", arguments->message,
                    "The message type in that .proto file; the first by default")
        ->type_name("NAME")
        ->needs("--schema");
    command.add_flag("--no-unwrap", arguments->noUnwrap,
                     "Leave Kafka Connect envelopes and Debezium events as they are");
    return [arguments, flags = ConnectionFlags(command)] { return tail(jobOf(*arguments, flags)); };
}

} // namespace millrace::app
