#include "pipeline/kafka/producer.h"

#include "pipeline/formats/writing/patience.h"
#include "pipeline/kafka/client/queries.h"

#include <fmt/format.h>

namespace millrace {

using namespace std::chrono_literals;

namespace {

Connection writable(const Connection& connection, const std::string& topic) {
    if (connection.readOnly)
        throw std::runtime_error(fmt::format(
            "Cannot write to {}. The cluster {} is read-only. Unlock it in the window: the lock beside the "
            "cluster, or Read-only in the cluster editor.",
            topic, connection.name.empty() ? connection.brokers : connection.name));
    return connection;
}

} // namespace

class Producer::Impl {
public:
    Impl(const Connection& connection, const std::string& topic, const ProducerOptions& options)
        : name_(topic), patience_(options.deadline, options.outlastsOutages, options.tell),
          onStop_(options.stop, [this] { patience_.deadline().setIn(Deadline::usual); }),
          client_(connection, {RD_KAFKA_PRODUCER, settings(connection, options), RD_KAFKA_EVENT_DR}),
          reports_(rd_kafka_queue_get_main(client_.get())) {
        prepareTopic(connection, options);
        topic_ = client_.topic(topic);
    }

    ~Impl() { rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT); }

    void send(const OutgoingMessage& message) {
        if (firstError_ != RD_KAFKA_RESP_ERR_NO_ERROR)
            throw failure(firstError_);
        rd_kafka_resp_err_t error{};
        while ((error = enqueue(message)) == RD_KAFKA_RESP_ERR__QUEUE_FULL)
            awaitReports();
        if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
            // What was accepted before it still goes out, so that the count in the error is exact.
            flush();
            throw failure(error);
        }
        ++sent_;
        collect(0);
    }

    void flush() {
        while (settled_ < sent_)
            awaitReports();
        if (firstError_ != RD_KAFKA_RESP_ERR_NO_ERROR)
            throw failure(firstError_);
    }

    void poll() {
        collect(0);
        if (settled_ < sent_)
            patience_.waitsFor([this] { return whySilent(); });
    }

    Delivery delivery;
    int64_t confirmed = 0;
    int32_t partitions = 0;
    bool created = false;

private:
    static Settings settings(const Connection& connection, const ProducerOptions& options) {
        // Idempotence needs every replica's word, so a user who asks for less gives it up.
        const bool fewerAcks = std::ranges::any_of(connection.settings, [](const auto& setting) {
            return setting.first == "acks" && setting.second != "all" && setting.second != "-1";
        });
        return {{"enable.idempotence", fewerAcks ? "false" : "true"},
                {"allow.auto.create.topics",
                 options.mayCreate && options.createPartitions == 0 ? "true" : "false"},
                {"partitioner", "murmur2_random"},
                {"sticky.partitioning.linger.ms", "0"},
                {"message.timeout.ms", options.outlastsOutages ? "0" : "30000"},
                {"message.max.bytes", "100000000"}, // The cluster's own limit decides.
                {"queue.buffering.max.kbytes", "131072"}};
    }

    void prepareTopic(const Connection& connection, const ProducerOptions& options) {
        // Unlike the producer's client, this one cannot create a topic merely by asking about it.
        kafka::Client onlooker(connection, {});
        const kafka::Queries look(onlooker, options.stop);
        const kafka::Queries ask(client_, options.stop);
        if ((options.mayCreate ? look.describe(name_) : look.describeExisting(name_)).topics.empty())
            created = options.createPartitions == 0 ||
                      ask.createTopic(name_, options.createPartitions, options.topicSettings);

        const auto deadline = kafka::Steady::now() + kafka::Queries::patience;
        while ((ask.describe(name_).topics.empty() || look.describe(name_).topics.empty()) &&
               kafka::Steady::now() < deadline)
            kafka::sleepFor(50ms, options.stop);
        partitions = static_cast<int32_t>(look.describeSettled(name_).topics.front().partitions.size());
    }

    rd_kafka_resp_err_t enqueue(const OutgoingMessage& message) {
        // librdkafka tells empty from null by the pointer, and takes a time of 0 for "now".
        const auto data = [](const std::optional<std::string_view>& bytes) {
            return const_cast<char*>(!bytes ? nullptr : bytes->empty() ? "" : bytes->data());
        };
        const auto size = [](const std::optional<std::string_view>& bytes) {
            return bytes ? bytes->size() : 0;
        };
        const int64_t millis = message.time == noTime ? 0
                               : message.time < 0     ? -1
                                                      : std::max<int64_t>(message.time / 1000, 1);

        rd_kafka_headers_t* headers =
            message.headers.empty() ? nullptr : rd_kafka_headers_new(message.headers.size());
        for (const RawBatch::Header& header : message.headers)
            rd_kafka_header_add(headers, data(header.name), std::ssize(header.name), data(header.value),
                                static_cast<ssize_t>(size(header.value)));
        const auto error = rd_kafka_producev(
            client_.get(), RD_KAFKA_V_RKT(topic_.get()), RD_KAFKA_V_PARTITION(message.partition),
            RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_KEY(data(message.key), size(message.key)),
            RD_KAFKA_V_VALUE(data(message.value), size(message.value)), RD_KAFKA_V_TIMESTAMP(millis),
            RD_KAFKA_V_HEADERS(headers), RD_KAFKA_V_END);
        // The headers belong to the message only once it is accepted.
        if (error != RD_KAFKA_RESP_ERR_NO_ERROR && headers != nullptr)
            rd_kafka_headers_destroy(headers);
        return error;
    }

    void awaitReports() {
        collect(50);
        if (settled_ < sent_ && !patience_.waitsFor([this] { return whySilent(); }))
            throw std::runtime_error(
                fmt::format("Stopped while waiting for the cluster. Messages confirmed in {}: {}. Another "
                            "{} may or may not have arrived.",
                            name_, confirmed, sent_ - confirmed));
    }

    std::string whySilent() const {
        return fmt::format("The cluster is not confirming messages for {}.{}", name_,
                           client_.failedEverywhere() ? " " + client_.whyUnreachable() : "");
    }

    /// Takes in the delivery reports, waiting only for the first.
    void collect(int timeoutMs) {
        while (const kafka::Event event{rd_kafka_queue_poll(reports_.get(), std::exchange(timeoutMs, 0))}) {
            if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR)
                continue;
            patience_.goesOn();
            while (const rd_kafka_message_t* report = rd_kafka_event_message_next(event.get())) {
                ++settled_;
                if (report->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
                    ++confirmed;
                    delivery = {report->partition, report->offset};
                } else if (firstError_ == RD_KAFKA_RESP_ERR_NO_ERROR) {
                    firstError_ = report->err;
                }
            }
        }
        if (firstError_ != RD_KAFKA_RESP_ERR_NO_ERROR && !draining_) {
            // Sends no more, and lets what is in flight settle, so that the count in the error is exact.
            draining_ = true;
            rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE);
            flush();
        }
    }

    std::runtime_error failure(rd_kafka_resp_err_t error) const {
        std::string cause = rd_kafka_err2str(error);
        if (error == RD_KAFKA_RESP_ERR__MSG_TIMED_OUT)
            cause += ". " + client_.whyUnreachable();
        else if (error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE)
            cause += ". The topic's max.message.bytes sets the limit.";
        else
            cause += '.';
        return std::runtime_error(
            fmt::format("Cannot write to {}. {} Messages confirmed: {}.", name_, cause, confirmed));
    }

    std::string name_;
    Patience patience_;
    std::stop_callback<std::function<void()>> onStop_;
    kafka::Client client_;
    kafka::Queue reports_;
    kafka::TopicHandle topic_;
    int64_t sent_ = 0;
    int64_t settled_ = 0;
    rd_kafka_resp_err_t firstError_ = RD_KAFKA_RESP_ERR_NO_ERROR;
    bool draining_ = false;
};

Producer::Producer(const Connection& connection, const std::string& topic, const ProducerOptions& options)
    : impl_(std::make_unique<Impl>(writable(connection, topic), topic, options)) {}

Producer::~Producer() = default;

void Producer::send(const OutgoingMessage& message) {
    impl_->send(message);
}

void Producer::flush() {
    impl_->flush();
}

void Producer::poll() {
    impl_->poll();
}

Delivery Producer::delivery() const {
    return impl_->delivery;
}

int64_t Producer::confirmed() const {
    return impl_->confirmed;
}

int32_t Producer::partitions() const {
    return impl_->partitions;
}

bool Producer::createdTopic() const {
    return impl_->created;
}

} // namespace millrace
