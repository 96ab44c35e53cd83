#include "pipeline/kafka/client/queries.h"
#include "pipeline/stopping/stragglers.h"
#include "pipeline/text/text.h"

#include <fmt/format.h>

#include <array>
#include <span>

namespace millrace::kafka {
namespace {

using namespace std::chrono_literals;

TopicInfo topicOf(const rd_kafka_metadata_topic& found) {
    TopicInfo topic{found.topic};
    for (const auto& partition : std::span(found.partitions, found.partition_cnt))
        topic.partitions.push_back(
            {.id = partition.id,
             .leader = partition.leader,
             .replicas = partition.replica_cnt,
             .inSyncReplicas = partition.isr_cnt,
             .replicaIds = {partition.replicas, partition.replicas + partition.replica_cnt},
             .inSyncIds = {partition.isrs, partition.isrs + partition.isr_cnt}});
    std::ranges::sort(topic.partitions, {}, &PartitionInfo::id);
    return topic;
}

std::vector<int32_t> idsOf(const rd_kafka_Node_t** nodes, size_t count) {
    std::vector<int32_t> ids(count);
    std::ranges::transform(std::span(nodes, count), ids.begin(), rd_kafka_Node_id);
    return ids;
}

TopicInfo topicOf(const rd_kafka_TopicDescription_t* found) {
    TopicInfo topic{rd_kafka_TopicDescription_name(found)};
    size_t count = 0;
    const auto* partitions = rd_kafka_TopicDescription_partitions(found, &count);
    for (const auto* partition : std::span(partitions, count)) {
        size_t replicas = 0;
        size_t inSync = 0;
        auto* replicaNodes = rd_kafka_TopicPartitionInfo_replicas(partition, &replicas);
        auto* inSyncNodes = rd_kafka_TopicPartitionInfo_isr(partition, &inSync);
        const rd_kafka_Node_t* leader = rd_kafka_TopicPartitionInfo_leader(partition);
        topic.partitions.push_back({.id = rd_kafka_TopicPartitionInfo_partition(partition),
                                    .leader = leader != nullptr ? rd_kafka_Node_id(leader) : -1,
                                    .replicas = static_cast<int32_t>(replicas),
                                    .inSyncReplicas = static_cast<int32_t>(inSync),
                                    .replicaIds = idsOf(replicaNodes, replicas),
                                    .inSyncIds = idsOf(inSyncNodes, inSync)});
    }
    std::ranges::sort(topic.partitions, {}, &PartitionInfo::id);
    return topic;
}

bool exists(rd_kafka_resp_err_t topicError) {
    return topicError == RD_KAFKA_RESP_ERR_NO_ERROR || topicError == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
}

ClusterSnapshot snapshotOf(const rd_kafka_metadata_t& metadata, bool oneTopic) {
    ClusterSnapshot cluster{ClusterSnapshot::Connected};
    for (const auto& broker : std::span(metadata.brokers, metadata.broker_cnt))
        cluster.brokers.push_back({broker.id, joinAddress(broker.host, std::to_string(broker.port))});
    for (const auto& topic : std::span(metadata.topics, metadata.topic_cnt)) {
        if (exists(topic.err))
            cluster.topics.push_back(topicOf(topic));
        else if (oneTopic && topic.err != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
            throw std::runtime_error(
                fmt::format("Cannot use the topic {}. {}.", topic.topic, rd_kafka_err2str(topic.err)));
    }
    std::ranges::sort(cluster.brokers, {}, &BrokerInfo::id);
    std::ranges::sort(cluster.topics, {}, &TopicInfo::name);
    return cluster;
}

struct Answer {
    rd_kafka_resp_err_t error;
    Handle<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata;
};

/// About every topic if none is named.
Answer askForMetadata(rd_kafka_t* client, const std::string& topic, int timeoutMillis) {
    const TopicHandle only(topic.empty() ? nullptr : rd_kafka_topic_new(client, topic.c_str(), nullptr));
    const rd_kafka_metadata_t* metadata = nullptr;
    Answer answer{rd_kafka_metadata(client, only ? 0 : 1, only.get(), &metadata, timeoutMillis), nullptr};
    answer.metadata.reset(metadata);
    return answer;
}

/// The request cannot be cancelled, so a stop leaves it behind.
Answer awaitMetadata(const Client& client, const std::string& topic, int timeoutMillis,
                     const std::stop_token& stop) {
    auto answer = startAside([handle = client.share(), topic, timeoutMillis] {
        return askForMetadata(handle.get(), topic, timeoutMillis);
    });
    while (answer.wait_for(20ms) != std::future_status::ready)
        throwIfStopped(stop);
    return answer.get();
}

} // namespace

ClusterSnapshot Queries::describe(const std::string& topic) const {
    const TopicHandle only = topic.empty() ? nullptr : client_.topic(topic);
    const auto start = Steady::now();
    ConnectionLog& log = client_.log();
    // Each try asks anew. So a try without a connection only starts one, and the timeout grows only for a
    // broker that has shown itself slow, and not frozen.
    const auto answersAtAll = [&] {
        const Queue queue(rd_kafka_queue_new(client_.get()));
        rd_kafka_DescribeCluster(client_.get(), adminOptions(RD_KAFKA_ADMIN_OP_DESCRIBECLUSTER).get(),
                                 queue.get());
        const Event answer =
            await(queue, std::min<Steady::duration>(patience / 2, start + patience - Steady::now()));
        return answer && rd_kafka_event_error(answer.get()) == RD_KAFKA_RESP_ERR_NO_ERROR;
    };
    for (int timeout = 1000;;) {
        throwIfStopped(stop_);
        const bool up = log.anyUp();
        const auto [error, metadata] =
            up ? awaitMetadata(client_, topic, timeout, stop_) : askForMetadata(client_.get(), topic, 1);
        if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
            log.noteAnswer();
            return snapshotOf(*metadata, only != nullptr);
        }
        if (log.failedForGood() || Steady::now() - start > (log.failedEverywhere() ? grace : patience))
            throw std::runtime_error(log.whyUnreachable());
        if (up && error == RD_KAFKA_RESP_ERR__TIMED_OUT)
            timeout = answersAtAll() ? 6000 : 1000;
        else
            sleepFor(4ms, stop_);
    }
}

ClusterSnapshot Queries::describeExisting(const std::string& topic) const {
    if (topic.empty())
        throw std::invalid_argument("No topic is named.");
    ClusterSnapshot cluster = describe(topic);
    if (!cluster.topics.empty())
        return cluster;
    std::vector<std::string> names;
    for (const TopicInfo& other : describe().topics)
        if (other.name != topic)
            names.push_back(other.name);
    throw std::runtime_error(fmt::format("There is no topic named {}.{}", topic, didYouMean(topic, names)));
}

Event Queries::askAbout(const ClusterSnapshot& cluster, const std::vector<std::string>& topics,
                        Steady::duration limit) const {
    // librdkafka's own choice would be the controller, whether that can be reached or not.
    const auto answering = std::ranges::find_if(cluster.brokers, [&](const BrokerInfo& broker) {
        return broker.problem.empty() && !client_.failed(broker.address);
    });
    if (answering == cluster.brokers.end())
        return {};
    std::vector<const char*> names(topics.size());
    std::ranges::transform(topics, names.begin(), [](const std::string& name) { return name.c_str(); });
    const Handle<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> collection(
        rd_kafka_TopicCollection_of_topic_names(names.data(), names.size()));
    const Options options = adminOptions(RD_KAFKA_ADMIN_OP_DESCRIBETOPICS);
    rd_kafka_AdminOptions_set_broker(options.get(), answering->id, nullptr, 0);
    const Queue queue(rd_kafka_queue_new(client_.get()));
    rd_kafka_DescribeTopics(client_.get(), collection.get(), options.get(), queue.get());
    Event event = await(queue, limit);
    if (event && rd_kafka_event_error(event.get()) != RD_KAFKA_RESP_ERR_NO_ERROR)
        event.reset();
    return event;
}

std::optional<std::vector<TopicInfo>> Queries::describeSome(const ClusterSnapshot& cluster,
                                                            std::vector<std::string> topics) const {
    std::erase(topics, "");
    if (topics.empty())
        return std::vector<TopicInfo>();
    const Event event = askAbout(cluster, topics, 2 * grace);
    if (!event)
        return std::nullopt;
    size_t count = 0;
    const auto* described = rd_kafka_DescribeTopics_result_topics(event.get(), &count);
    std::vector<TopicInfo> found;
    for (const auto* topic : std::span(described, count))
        if (exists(rd_kafka_error_code(rd_kafka_TopicDescription_error(topic))))
            found.push_back(topicOf(topic));
    return found;
}

std::string Queries::topicId(const ClusterSnapshot& cluster) const {
    const Event event = askAbout(cluster, {cluster.topics.front().name}, grace);
    if (!event)
        return {};
    size_t count = 0;
    const auto* topics = rd_kafka_DescribeTopics_result_topics(event.get(), &count);
    if (count == 0)
        return {};
    const rd_kafka_Uuid_t* id = rd_kafka_TopicDescription_topic_id(topics[0]);
    return rd_kafka_Uuid_most_significant_bits(id) == 0 ? "" : rd_kafka_Uuid_base64str(id);
}

void Queries::callOn(const std::vector<BrokerInfo>& brokers,
                     const std::function<void(size_t index, const std::string& problem)>& heard) const {
    std::map<size_t, Queue> open;
    for (size_t i = 0; i < brokers.size(); ++i) {
        const Options options = adminOptions(RD_KAFKA_ADMIN_OP_DESCRIBECLUSTER);
        rd_kafka_AdminOptions_set_broker(options.get(), brokers[i].id, nullptr, 0);
        open[i].reset(rd_kafka_queue_new(client_.get()));
        rd_kafka_DescribeCluster(client_.get(), options.get(), open[i].get());
    }
    for (const auto start = Steady::now(); !open.empty(); sleepFor(10ms, stop_)) {
        throwIfStopped(stop_);
        std::erase_if(open, [&](const auto& call) {
            const std::string& address = brokers[call.first].address;
            const Event event(rd_kafka_queue_poll(call.second.get(), 0));
            if (!event && Steady::now() - start < (client_.failed(address) ? grace : patience))
                return false;
            // An error of the broker's own is an answer too.
            const bool answered = event && rd_kafka_event_error(event.get()) > RD_KAFKA_RESP_ERR__END;
            heard(call.first, answered ? "" : client_.whyUnreachable(address));
            return true;
        });
    }
}

bool Queries::isMock() const {
    const auto release = [&](char* text) { rd_kafka_mem_free(client_.get(), text); };
    const std::unique_ptr<char, decltype(release)> id(rd_kafka_clusterid(client_.get(), 0), release);
    return id && std::string_view(id.get()).starts_with("mockCluster");
}

bool Queries::createTopic(const std::string& topic, int32_t partitions, const Settings& settings) const {
    const auto failure = [&](std::string_view cause) {
        return std::runtime_error(fmt::format("Cannot create the topic {}. {}", topic, cause));
    };
    std::array<char, 512> problem{};
    const Handle<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted(
        rd_kafka_NewTopic_new(topic.c_str(), partitions, -1, problem.data(), problem.size()));
    if (!wanted)
        throw failure(problem.data());
    for (const auto& [name, value] : settings)
        rd_kafka_NewTopic_set_config(wanted.get(), name.c_str(), value.c_str());
    rd_kafka_NewTopic_t* list = wanted.get();
    const Queue queue(rd_kafka_queue_new(client_.get()));
    rd_kafka_CreateTopics(client_.get(), &list, 1, nullptr, queue.get());

    const Event event = await(queue, 30s);
    if (!event)
        throw failure(client_.whyUnreachable());
    if (rd_kafka_event_error(event.get()) != RD_KAFKA_RESP_ERR_NO_ERROR)
        throw failure(rd_kafka_event_error_string(event.get()));
    size_t count = 0;
    const rd_kafka_topic_result_t* result = rd_kafka_CreateTopics_result_topics(event.get(), &count)[0];
    const auto error = rd_kafka_topic_result_error(result);
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR && error != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS)
        throw failure(rd_kafka_topic_result_error_string(result));
    return error == RD_KAFKA_RESP_ERR_NO_ERROR;
}

Queries::Options Queries::adminOptions(rd_kafka_admin_op_t operation) const {
    Options options(rd_kafka_AdminOptions_new(client_.get(), operation));
    rd_kafka_AdminOptions_set_request_timeout(options.get(), static_cast<int>(patience / 1ms), nullptr, 0);
    return options;
}

Event Queries::await(const Queue& queue, Steady::duration limit) const {
    const auto deadline = Steady::now() + limit;
    Event event;
    while (!event && Steady::now() < deadline) {
        throwIfStopped(stop_);
        event.reset(rd_kafka_queue_poll(queue.get(), sliceUntil(deadline)));
    }
    return event;
}

} // namespace millrace::kafka
