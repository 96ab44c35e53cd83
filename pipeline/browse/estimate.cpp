#include "pipeline/browse/browser.h"
#include "pipeline/kafka/reader/read_plan.h"

#include <set>

namespace millrace {
namespace {

using namespace std::chrono_literals;
using namespace kafka;

constexpr size_t sampledPartitions = 4;
constexpr int64_t sampledOffsets = 32;
constexpr int64_t sampledBytes = 1 << 20;
constexpr auto sampleTime = 3s;

/// The mean size of some messages from the middle and the end of the longest partitions. 0 if none came.
double meanSize(Client& client, Throttle& throttle, const std::string& topic,
                std::vector<PlannedPartition> partitions, const std::stop_token& stop) {
    std::ranges::sort(partitions, {}, [](const PlannedPartition& one) { return one.from - one.stop; });
    partitions.resize(std::min(partitions.size(), sampledPartitions));
    Fetcher fetcher(client, topic, Fetcher::AsFetched, stop, &throttle);
    for (size_t index = 0; index < partitions.size(); ++index) {
        const PlannedPartition& partition = partitions[index];
        const int64_t slack = std::max<int64_t>(partition.stop - partition.from - sampledOffsets, 0);
        // To the stop, since a compacted partition may have nothing at the offsets that are picked.
        fetcher.start(partition.id, {partition.from + (index % 2 == 0 ? slack / 2 : slack), partition.stop});
    }
    RawBatch sample;
    std::map<int32_t, int64_t> counts;
    const auto bytes = [&] { return std::ssize(sample.bytes) + std::ssize(sample.extras); };
    for (const auto until = Steady::now() + sampleTime;
         !fetcher.finished() && bytes() < sampledBytes && Steady::now() < until;) {
        throwIfStopped(stop);
        fetcher.allow(50ms);
        if (const rd_kafka_message_t* message = fetcher.next()) {
            appendRecord(sample, *message);
            if (++counts[message->partition] == sampledOffsets)
                fetcher.stopAt(message->partition, message->offset + 1);
        }
    }
    return static_cast<double>(bytes()) / std::max(sample.size(), 1);
}

ReadEstimate estimateTopic(Client& client, Throttle& throttle, const std::string& topic,
                           const BrowseRequest& request, const std::stop_token& stop) {
    // Finding the newest messages would mean fetching them.
    const bool newest = request.range.from.kind == ReadStart::Last;
    const ReadPlan plan(client, throttle, Queries(client, stop).describeSettled(topic),
                        {newest ? ReadStart{} : request.range.from, request.range.until},
                        {.partitions = request.partitions}, stop);
    int64_t messages = 0;
    for (const PlannedPartition& partition : plan.planned())
        messages += partition.stop - partition.from;
    if (newest)
        messages = std::min(messages, request.range.from.value);
    if (request.most && request.query.text.empty())
        messages = std::min(messages, *request.most);
    const double size = messages > 0 ? meanSize(client, throttle, topic, plan.planned(), stop) : 0;
    return {messages, static_cast<int64_t>(size * static_cast<double>(messages))};
}

} // namespace

ReadEstimate estimateRead(const Connection& connection, const BrowseRequest& request,
                          const std::stop_token& stop) {
    Connection sampling = connection;
    sampling.settings.emplace_back("max.partition.fetch.bytes", "65536");
    sampling.settings.emplace_back("queued.min.messages", "1");
    if (request.showAborted)
        sampling.settings.emplace_back("isolation.level", "read_uncommitted");
    Throttle throttle(connection.bytesPerSecond);
    Client client(Throttle::narrowed(sampling, false),
                  {.defaults = Fetcher::settings(Fetcher::AsFetched, true, connection.playground),
                   .configure = throttle.meter()});

    // As in the read itself, a topic that fails is left out unless all do.
    const std::set<std::string> topics(request.topics.begin(), request.topics.end());
    ReadEstimate total;
    size_t failures = 0;
    for (const std::string& topic : topics) {
        try {
            const ReadEstimate part = estimateTopic(client, throttle, topic, request, stop);
            total = {total.messages + part.messages, total.bytes + part.bytes};
        } catch (const std::exception&) {
            if (++failures == topics.size() || stop.stop_requested() || client.failedEverywhere())
                throw;
        }
    }
    return total;
}

} // namespace millrace
