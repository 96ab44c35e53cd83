#include "pipeline/engine/intake/batch_limit.h"
#include "pipeline/formats/reading/formatted_source.h"
#include "pipeline/formats/reading/message_formats.h"
#include "pipeline/kafka/partition_list.h"
#include "pipeline/plan/planning.h"
#include "pipeline/stages/cluster/cluster_params.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

template <class Parse>
auto parsed(const Planning& planning, const std::string& param, Parse parse) {
    try {
        return parse(planning.text(param));
    } catch (const std::invalid_argument& error) {
        planning.fail(param, error.what());
    }
}

FormatOptions formatOptions(const Planning& planning) {
    FormatOptions options{.value = parsed(planning, "format", parseEncoding),
                          .key = parsed(planning, "key_format", parseEncoding),
                          .messageType = planning.text("message"),
                          .unwrap = planning.text("unwrap") != "false"};
    if (planning.has("schema"))
        options.schema = planning.path("schema");
    else if (planning.has("message"))
        planning.fail("message", "This chooses a message of a .proto file, so give that file as the schema.");
    return options;
}

MessageFormat messageFormat(std::optional<Encoding> asked) {
    if (!asked)
        return MessageFormat::Unknown;
    if (asked == Encoding::Integer)
        return MessageFormat::JsonValues;
    return asked == Encoding::Text || asked == Encoding::Bytes ? MessageFormat::Text : MessageFormat::Json;
}

std::shared_ptr<const StagePlan> plan(Planning& planning) {
    const std::string topic = planning.text("topic");
    const std::string cluster = planning.text("cluster");
    const std::string brokers = planning.text("brokers");
    if (!cluster.empty() && !brokers.empty())
        planning.fail("brokers", "Give a cluster or brokers, not both.");
    const ReadRange range{parsed(planning, "from", parseFrom), parsed(planning, "until", parseUntil)};

    auto source = std::make_shared<SourcePlan>(planning.input().schema, range.bounded());
    const FormatOptions options = formatOptions(planning);
    source->format = messageFormat(options.value);
    source->hasLag = true;
    const bool showAborted = planning.text("aborted") == "show";
    ReadScope scope = parsed(planning, "partitions", parsePartitions);
    scope.consumers =
        static_cast<int32_t>(planning.has("consumers") ? planning.integer("consumers", 1, 16) : 0);
    source->open = [=](const SourceContext& context) {
        Connection connection = context.connect(cluster, brokers);
        if (showAborted)
            connection.settings.emplace_back("isolation.level", "read_uncommitted");
        auto formats = std::make_shared<const MessageFormats>(options, connection.registry);
        return withFormats(openScopedSource(connection, topic, range, scope, context), std::move(formats),
                           context.stop);
    };
    limitBatches(*source, planning);
    return source;
}

std::string describe(const StageSpec& spec) {
    const std::string from = spec.text("from");
    const std::string until = spec.text("until");
    return fmt::format("from {}{}", from.empty() ? "beginning" : from,
                       until.empty() ? ", live" : " to " + until);
}

} // namespace

StageType kafka() {
    const TextList formatNames{"auto", "json",    "avro", "protobuf", "msgpack",
                               "csv",  "integer", "text", "bytes"};
    return {
        .name = "kafka",
        .title = "Kafka topic",
        .category = Category::Source,
        .summary = "Reads every partition of a topic.",
        .help =
            "It joins no consumer group and commits nothing. Each message's format is detected, and "
            "each field becomes a column, beside _topic, _partition, _offset, _time, _key, _size and _value.",
        .inputs = 0,
        .output = Output::Rows,
        .params =
            {
                {.name = "topic",
                 .label = "Topic",
                 .kind = ParamKind::Topic,
                 .help = "The topic to read.",
                 .required = true,
                 .example = "sensors"},
                {.name = "from",
                 .label = "From",
                 .help =
                     "Where to start: beginning, end, -N for the last N messages, an offset, an ISO time, or "
                     "a time such as 15m ago.",
                 .fallback = "beginning",
                 .choices = {"beginning", "end", "-10000", "15m ago"}},
                {.name = "until",
                 .label = "Until",
                 .help =
                     "Where to stop: end, as it stands at the start, or a time. Without it the read is live.",
                 .example = "keep reading",
                 .choices = {"end"}},
                batchParam(),
                {.name = "partitions",
                 .label = "Partitions",
                 .help = "Reads only these, as in 0, 3:4200, 5:100..200. After a colon come the first offset "
                         "and the first that is not wanted.",
                 .example = "all",
                 .advanced = true},
                {.name = "format",
                 .label = "Format",
                 .kind = ParamKind::Choice,
                 .help = "How values are written. auto detects that for each message; with any other, a "
                         "message that does not decode so is a problem.",
                 .fallback = "auto",
                 .choices = formatNames,
                 .advanced = true},
                {.name = "schema",
                 .label = "Schema file",
                 .kind = ParamKind::InputPath,
                 .help = "An .avsc or .proto file to decode values with, in place of the cluster's registry.",
                 .example = "order.avsc",
                 .advanced = true},
                {.name = "message",
                 .label = "Message type",
                 .help =
                     "The message of the .proto file. Without it, the one that a value's prefix names, or "
                     "else the first.",
                 .example = "shop.Order",
                 .advanced = true},
                {.name = "key_format",
                 .label = "Key format",
                 .kind = ParamKind::Choice,
                 .help = "How keys are written. _key is the decoded key, as text.",
                 .fallback = "auto",
                 .choices = formatNames,
                 .advanced = true},
                {.name = "unwrap",
                 .label = "Unwrap envelopes",
                 .kind = ParamKind::Choice,
                 .help = "Takes the payload out of a Kafka Connect envelope, and puts the row of a Debezium "
                         "event beside op, before and after.",
                 .fallback = "true",
                 .choices = {"true", "false"},
                 .advanced = true},
                {.name = "aborted",
                 .label = "Aborted records",
                 .kind = ParamKind::Choice,
                 .help =
                     "With show, the records of transactions that were aborted or are still open are read "
                     "too.",
                 .fallback = "hide",
                 .choices = {"hide", "show"},
                 .advanced = true},
                {.name = "consumers",
                 .label = "Consumers",
                 .kind = ParamKind::Integer,
                 .help =
                     "How many clients share the partitions. Without it, up to four on a machine with many "
                     "cores, if a million messages are waiting.",
                 .example = "as many as help",
                 .advanced = true},
                clusterParam(),
                brokersParam(),
            },
        .example = {{"topic", "sensors"}, {"from", "15m ago"}},
        .describe = describe,
        .plan = plan,
    };
}

} // namespace millrace::stages
