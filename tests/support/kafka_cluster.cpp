#include "tests/support/kafka_cluster.h"

#include "pipeline/kafka/client/admin_calls.h"
#include "pipeline/kafka/client/queries.h"

#include <QRandomGenerator>
#include <QTest>
#include <fmt/format.h>

#include <csignal>

#include <netinet/in.h>
#include <unistd.h>

namespace millrace::test {
namespace {

constexpr int patience = 240'000;

bool isFree(int port) {
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const bool bound = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    close(probe);
    return bound;
}

} // namespace

bool KafkaCluster::available() {
    return !qEnvironmentVariableIsEmpty("MILLRACE_KAFKA");
}

KafkaCluster::KafkaCluster() {
    // Below the ports of outgoing connections, and those of the single broker.
    int port = QRandomGenerator::global()->bounded(12'000, 19'000);
    for (int& chosen : ports_) {
        while (!isFree(port))
            ++port;
        chosen = port++;
    }
    QStringList files;
    for (int node = 1; node <= nodes; ++node) {
        files << folder_.write(fmt::format("{}.properties", node), configuration(node));
        launch(node, {"kafka.tools.StorageTool", "format", "--config", files.back(), "--cluster-id",
                      "MillraceTestCluster00A"});
    }
    for (QProcess& process : processes_)
        if (process.state() != QProcess::NotRunning &&
            (!process.waitForFinished(patience) || process.exitCode() != 0))
            throw std::runtime_error("Kafka could not format its folder: " + folder_.read("1.log"));
    for (int node = 1; node <= nodes; ++node)
        launch(node, {"kafka.Kafka", files[node - 1]});
    for (int node = 1; node <= nodes; ++node)
        awaitStart(node);
}

KafkaCluster::~KafkaCluster() {
    for (int node = 1; node <= nodes; ++node)
        kill(node);
}

std::string KafkaCluster::configuration(int node) const {
    return fmt::format("process.roles=broker,controller\n"
                       "node.id={0}\n"
                       "listeners=PLAINTEXT://127.0.0.1:{1},CONTROLLER://127.0.0.1:{2}\n"
                       "advertised.listeners=PLAINTEXT://127.0.0.1:{1}\n"
                       "controller.listener.names=CONTROLLER\n"
                       "controller.quorum.voters=1@127.0.0.1:{3},2@127.0.0.1:{4},3@127.0.0.1:{5}\n"
                       "log.dirs={6}/data{0}\n"
                       "num.io.threads=2\nnum.network.threads=2\nlog.cleaner.dedupe.buffer.size=2097152\n"
                       "broker.heartbeat.interval.ms=500\nbroker.session.timeout.ms=4000\n"
                       "offsets.topic.num.partitions=1\ngroup.initial.rebalance.delay.ms=0\n",
                       node, ports_[node - 1], ports_[nodes + node - 1], ports_[3], ports_[4], ports_[5],
                       folder_.path().string());
}

void KafkaCluster::launch(int node, const QStringList& arguments) {
    QProcess& process = processes_.at(node - 1);
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setStandardOutputFile(folder_.write(fmt::format("{}.log", node), ""));
    process.start("java", QStringList{"-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                                      "-Djava.net.preferIPv4Stack=true",
                                      "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                                      "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info", "-cp",
                                      qEnvironmentVariable("MILLRACE_KAFKA") + "/*"} +
                              arguments);
}

void KafkaCluster::awaitStart(int node) {
    const auto log = [&] { return folder_.read(fmt::format("{}.log", node)); };
    const auto started = [&] { return log().find("Kafka Server started") != std::string::npos; };
    if (!QTest::qWaitFor([&] { return started() || processes_.at(node - 1).waitForFinished(100); },
                         patience) ||
        !started())
        throw std::runtime_error("A Kafka node did not start: " + log());
}

Connection KafkaCluster::connection() const {
    return {fmt::format("127.0.0.1:{},127.0.0.1:{},127.0.0.1:{}", ports_[0], ports_[1], ports_[2])};
}

void KafkaCluster::createTopic(const std::string& topic,
                               const std::vector<std::vector<int32_t>>& replicas) const {
    kafka::Client client(connection(), {});
    const kafka::Handle<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted(
        rd_kafka_NewTopic_new(topic.c_str(), static_cast<int>(replicas.size()), -1, nullptr, 0));
    int32_t partition = 0;
    for (std::vector<int32_t> brokers : replicas)
        rd_kafka_NewTopic_set_replica_assignment(wanted.get(), partition++, brokers.data(), brokers.size(),
                                                 nullptr, 0);
    const auto exists = [&] {
        kafka::AdminCalls calls(client);
        rd_kafka_NewTopic_t* one = wanted.get();
        rd_kafka_CreateTopics(client.get(), &one, 1,
                              calls.expect(RD_KAFKA_ADMIN_OP_CREATETOPICS, [](auto, auto) {}), calls.queue());
        calls.await({});
        QTest::qWait(300);
        for (int32_t id = 0; id < partition; ++id)
            if (leaderOf(topic, id) < 0)
                return false;
        return true;
    };
    if (!QTest::qWaitFor(exists, patience))
        throw std::runtime_error("The topic " + topic + " was not created.");
}

int32_t KafkaCluster::leaderOf(const std::string& topic, int32_t partition) const {
    kafka::Client client(connection(), {});
    const ClusterSnapshot cluster = kafka::Queries(client, {}).describe(topic);
    return cluster.topics.empty() || cluster.topics.front().partitions.empty()
               ? -1
               : cluster.topics.front().partitions.at(partition).leader;
}

void KafkaCluster::kill(int node) {
    processes_.at(node - 1).kill();
    processes_.at(node - 1).waitForFinished();
}

void KafkaCluster::restart(int node) {
    launch(node,
           {"kafka.Kafka", QString::fromStdString(folder_.path() / fmt::format("{}.properties", node))});
    awaitStart(node);
}

void KafkaCluster::setFrozen(int node, bool frozen) {
    if (const qint64 id = processes_.at(node - 1).processId(); id > 0)
        ::kill(static_cast<pid_t>(id), frozen ? SIGSTOP : SIGCONT);
}

} // namespace millrace::test
