#include "pipeline/kafka/client/queries.h"
#include "pipeline/kafka/producer.h"
#include "pipeline/plan/planner.h"
#include "pipeline/stages/cluster/cluster_params.h"
#include "pipeline/stages/sink/sink_plan.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

/// Passes a stop on, but first gives connecting a moment to finish, since rows are waiting for it.
class LenientStop {
public:
    explicit LenientStop(const Deadline& deadline)
        : onStop_(deadline.token(), [this, deadline] {
              timer_ = std::jthread([this, deadline] {
                  kafka::sleepUntil(deadline.end() - Deadline::toEndChores, connected_.get_token());
                  passed_.request_stop();
              });
          }) {}
    ~LenientStop() { noteConnected(); }

    std::stop_token token() const { return passed_.get_token(); }
    void noteConnected() { connected_.request_stop(); }

private:
    std::stop_source passed_;
    std::stop_source connected_;
    std::jthread timer_;
    std::stop_callback<std::function<void()>> onStop_;
};

/// If `keyed`, the last column of each table is the key.
class TopicWriter final : public RowWriter {
public:
    TopicWriter(const Connection& connection, const std::string& topic, bool keyed, const Patience& patience)
        : stop_(patience.deadline()), producer_(connection, topic,
                                                {.stop = stop_.token(),
                                                 .outlastsOutages = patience.outlastsFaults(),
                                                 .tell = patience.tell(),
                                                 .deadline = patience.deadline()}),
          keyed_(keyed) {
        stop_.noteConnected();
    }

    void write(const HostTable& table) override {
        if (table.rows == 0)
            return;
        const JsonRows rows(std::span(table.columns).first(table.columns.size() - (keyed_ ? 1 : 0)));
        std::string value;
        for (int32_t row = 0; row < table.rows; ++row) {
            value.clear();
            rows.append(value, row);
            producer_.send({.key = keyed_ ? keyOf(table.columns.back(), row) : std::nullopt, .value = value});
        }
    }

    void poll() override { producer_.poll(); }
    void deliver() override { producer_.flush(); }
    void close() override { producer_.flush(); }
    std::optional<int64_t> confirmed() const override { return producer_.confirmed(); }

private:
    std::optional<std::string_view> keyOf(const HostColumn& column, int32_t row) {
        if (column.type == Type::Null || column.isNull(row))
            return std::nullopt;
        return hasOffsets(column.type) ? column.text(row)
                                       : std::string_view(key_ = formatValue(column.value(row)));
    }

    LenientStop stop_;
    Producer producer_;
    bool keyed_;
    std::string key_;
};

/// The same under every name and address that a cluster has.
std::string clusterId(const Connection& connection, const std::string& topic, const std::stop_token& stop) {
    kafka::Client client(connection, {});
    kafka::Queries(client, stop).describe(topic);
    const std::unique_ptr<char, void (*)(char*)> id(rd_kafka_clusterid(client.get(), 1'000),
                                                    [](char* text) { rd_kafka_mem_free(nullptr, text); });
    return id ? id.get() : connection.brokers;
}

class WriteTopicPlan final : public SinkPlan {
public:
    explicit WriteTopicPlan(Planning& planning)
        : SinkPlan(planning), topic_(planning.text("topic")), cluster_(planning.text("cluster")),
          brokers_(planning.text("brokers")) {
        if (!cluster_.empty() && !brokers_.empty())
            planning.fail("brokers", "Give a cluster or brokers, not both.");
        if (planning.has("key"))
            lastColumn = Projection({{"", planning.expression("key").expr}}, planning.scope());
    }

private:
    Spooler::Open opener(const StageContext& context) const override {
        return [topic = topic_, cluster = cluster_, brokers = brokers_, keyed = lastColumn.has_value(),
                connect = context.outlet.connect,
                sources =
                    std::vector(context.sources.begin(), context.sources.end())](const Patience& patience) {
            const Connection target = connect(cluster, brokers);
            try {
                for (const StageSpec& source : sources)
                    if (source.text("topic") == topic &&
                        clusterId(target, topic, patience.deadline().token()) ==
                            clusterId(connect(source.text("cluster"), source.text("brokers")), topic,
                                      patience.deadline().token()))
                        throw std::runtime_error(loopRefusal(source));
                return std::make_unique<TopicWriter>(target, topic, keyed, patience);
            } catch (const kafka::Stopped&) {
                throw std::runtime_error(
                    fmt::format("Stopped while connecting. Nothing was written to {}.", topic));
            }
        };
    }

    std::string target() const override { return topic_; }

    std::string topic_;
    std::string cluster_;
    std::string brokers_;
};

} // namespace

StageType writeTopic() {
    return {
        .name = "write_topic",
        .title = "Write topic",
        .category = Category::Sink,
        .rank = 1,
        .summary = "Writes each row to a Kafka topic as a JSON object.",
        .help =
            "It writes the columns that Write file would, in order and without duplicates. A run finishes "
            "only once the cluster has confirmed every message. A read-only cluster must be unlocked first.",
        .output = Output::None,
        .params =
            {
                {.name = "topic",
                 .label = "Topic",
                 .kind = ParamKind::Topic,
                 .help = "The topic to write to. If it is missing, the cluster's policy decides whether it "
                         "is created.",
                 .required = true,
                 .example = "alerts"},
                {.name = "key",
                 .label = "Key",
                 .kind = ParamKind::Expression,
                 .help = "Gives each message its key, and so its partition. _key keeps a key that is text.",
                 .example = "no key"},
                clusterParam(),
                brokersParam(),
            },
        .example = {{"topic", "alerts"}, {"key", "sensor"}},
        .describe =
            [](const StageSpec& spec) {
                return spec.text("topic") + (spec.text("key").empty() ? "" : " by " + spec.text("key"));
            },
        .plan = [](Planning& planning) { return std::make_shared<WriteTopicPlan>(planning); },
    };
}

} // namespace millrace::stages
