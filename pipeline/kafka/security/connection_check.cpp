#include "pipeline/kafka/security/connection_check.h"

#include "pipeline/formats/schemas/schema_registry.h"
#include "pipeline/kafka/client/queries.h"
#include "pipeline/kafka/security/reach.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <thread>

namespace millrace {
namespace {

using namespace std::chrono_literals;
using namespace kafka;
using enum CheckStep::State;
using Report = std::function<void(const CheckSteps&)>;

std::string counted(size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

class Check {
public:
    Check(const Connection& connection, std::stop_token stop, const Report& report,
          Dialler::Resolver resolver)
        : connection_(connection), security_(securityOf(connection)), stop_(std::move(stop)), report_(report),
          resolver_(resolver) {
        for (const char* title : {"Settings", "Name lookup", "TCP", "TLS", "Login", "Metadata"})
            steps_.push_back({static_cast<CheckStep::Kind>(steps_.size()), Waiting, title});
        if (!connection.registry.url.empty())
            steps_.push_back({CheckStep::Registry, Waiting, "Schema registry"});
    }

    CheckSteps run() {
        const size_t brokerSteps = CheckStep::Metadata + 1;
        const bool registry = steps_.size() > brokerSteps;
        attempt([&] { checkBrokers(); });
        if (registry)
            attempt([&] {
                start(steps_.size() - 1);
                checkRegistry(connection_.registry, stop_);
                throwIfStopped(stop_);
                set(current_, Passed, connection_.registry.url + " answers.");
            });
        return std::move(steps_);
    }

private:
    /// An exception fails the current step, and skips those that depend on it.
    void attempt(const std::function<void()>& part) {
        try {
            part();
        } catch (const std::exception& error) {
            for (CheckStep& step : steps_)
                if (step.state == Running || (step.state == Waiting && step.kind != CheckStep::Registry))
                    step.state = Skipped;
            if (stop_.stop_requested())
                set(current_, steps_[current_].state, steps_[current_].detail);
            else
                set(current_, Failed, error.what());
        }
    }

    void set(size_t step, CheckStep::State state, std::string detail) {
        steps_[step].state = state;
        steps_[step].detail = std::move(detail);
        if (report_)
            report_(steps_);
    }

    void start(size_t step) {
        set(current_ = step, Running, {});
        throwIfStopped(stop_);
    }

    void checkBrokers() {
        start(CheckStep::Settings);
        const Dialler dialler(connection_, resolver_);
        std::vector<Reach> reaches;
        for (std::string& address : addressesOf(connection_.brokers))
            reaches.push_back({std::move(address)});
        if (reaches.empty())
            throw std::invalid_argument("No broker is named. Give at least one as host:port.");
        clientSettings(connection_);
        set(current_, Passed, "They are complete, and the files that they name can be read.");

        start(CheckStep::Lookup);
        const std::string family = settingOf(connection_, "broker.address.family");
        lookUp(reaches, dialler, family == "v4" ? AF_INET : family == "v6" ? AF_INET6 : AF_UNSPEC, stop_);
        conclude(reaches, [&](const Reach& reach) {
            return fmt::format("{} is at {}.", dialler.describe(reach.address),
                               reach.endpoints.front().number);
        });

        start(CheckStep::Tcp);
        knock(reaches, dialler, stop_);
        conclude(reaches, [&](const Reach& reach) { return dialler.describe(reach.address) + " is open."; });

        Connection open = connection_;
        open.brokers.clear();
        for (const Reach& reach : reaches)
            open.brokers += reach.address + ',';
        start(CheckStep::Tls);
        Client client(open, {.resolver = resolver_});
        checkAdvertised(client, connect(client));
    }

    /// Ends a step that any one address may pass, and leaves only those that did.
    void conclude(std::vector<Reach>& reaches, const std::function<std::string(const Reach&)>& success) {
        std::vector<std::string> sentences;
        sentences.reserve(reaches.size());
        for (const Reach& reach : reaches)
            sentences.push_back(reach.problem.empty() ? success(reach) : reach.problem);
        const std::string detail = fmt::to_string(fmt::join(sentences, " "));
        const size_t lost = std::erase_if(reaches, [](const Reach& reach) { return !reach.problem.empty(); });
        if (reaches.empty())
            throw std::runtime_error(detail);
        set(current_, lost > 0 ? Warning : Passed, detail);
    }

    /// librdkafka takes TLS, login and metadata in one go, and its log tells how far it has come.
    ClusterSnapshot connect(Client& client) {
        const ConnectionLog& log = client.log();
        auto answer = std::async(std::launch::async, [&] { return Queries(client, stop_).describe(); });
        while (answer.wait_for(10ms) != std::future_status::ready)
            if (const auto peer = furthest(log); peer.reached >= Phase::Login)
                passUntil(peer.reached == Phase::Ready && !security_.mechanism.empty() ? CheckStep::Metadata
                                                                                       : CheckStep::Login,
                          log);
        try {
            ClusterSnapshot cluster = answer.get();
            passUntil(CheckStep::Metadata, log);
            set(current_, Passed,
                fmt::format("{} and {}.", counted(cluster.brokers.size(), "broker"),
                            counted(cluster.topics.size(), "topic")));
            return cluster;
        } catch (const std::runtime_error&) {
            if (reportLostBrokers(log))
                return {};
            const auto peer = furthest(log);
            const Phase phase = peer.failure ? peer.failure->phase : Phase::Ready;
            if (log.tokenFailure()) {
                set(CheckStep::Tls, Skipped, "No broker is dialled without a token.");
                current_ = CheckStep::Login;
            } else if (phase == Phase::Login) {
                passUntil(CheckStep::Login, log);
            } else if (phase == Phase::Ready && (!security_.tls || !peer.certificate.empty())) {
                // A login that was never tried has not passed.
                passUntil(peer.reached < Phase::Login ? CheckStep::Login : CheckStep::Metadata, log);
                current_ = CheckStep::Metadata;
            }
            throw;
        }
    }

    /// librdkafka drops the first connection once its own request has named the brokers. If that comes before
    /// ours and they cannot be reached, ours is never answered, although the cluster did give its metadata.
    bool reportLostBrokers(const ConnectionLog& log) {
        const std::vector<std::string> lost = log.failedAdvertised();
        if (lost.empty() || stop_.stop_requested())
            return false;
        passUntil(CheckStep::Metadata, log);
        set(current_, Passed, "The cluster named its brokers.");
        for (const std::string& address : lost) {
            steps_.insert(steps_.begin() + static_cast<ptrdiff_t>(++current_),
                          {CheckStep::Broker, Running, "Broker at " + address});
            set(current_, Failed, log.whyUnreachable(address));
        }
        return true;
    }

    static ConnectionLog::Peer furthest(const ConnectionLog& log) {
        ConnectionLog::Peer best = log.peer(log.bootstrap().front());
        for (const std::string& address : log.bootstrap())
            if (auto peer = log.peer(address); peer.reached > best.reached)
                best = std::move(peer);
        return best;
    }

    /// Passes TLS and the login, as far as they come before `next`.
    void passUntil(CheckStep::Kind next, const ConnectionLog& log) {
        while (current_ < next) {
            if (current_ == CheckStep::Tls)
                passTls(furthest(log));
            else
                passLogin();
            set(++current_, Running, {});
        }
    }

    void passTls(const ConnectionLog::Peer& peer) {
        const bool exposed = security_.mechanism == "PLAIN" || security_.mechanism == "OAUTHBEARER";
        if (!security_.tls)
            set(current_, exposed ? Warning : Skipped,
                exposed ? "Not used, so the login crosses the network in the clear." : "Not used.");
        else if (settingOf(connection_, "enable.ssl.certificate.verification") == "false")
            set(current_, Warning,
                fmt::format("Encrypted, but the certificate is not verified: {}.", peer.certificate));
        else if (settingOf(connection_, "ssl.endpoint.identification.algorithm") == "none")
            set(current_, Warning,
                fmt::format("The host's name is not checked against its certificate: {}.", peer.certificate));
        else
            set(current_, Passed, fmt::format("The broker's certificate is trusted: {}.", peer.certificate));
    }

    void passLogin() {
        if (security_.mechanism.empty())
            set(current_, Skipped,
                security_.tls && security_.clientCertificate ? "None but the client certificate."
                                                             : "Not used.");
        else
            set(current_, Passed,
                fmt::format("Logged in{}{} with {}.", security_.user.empty() ? "" : " as ", security_.user,
                            security_.mechanism));
    }

    void checkAdvertised(Client& client, const ClusterSnapshot& cluster) {
        const size_t first = CheckStep::Metadata + 1;
        CheckSteps brokers;
        for (const BrokerInfo& broker : cluster.brokers)
            brokers.push_back(
                {CheckStep::Broker, Running, fmt::format("Broker {} at {}", broker.id, broker.address)});
        if (brokers.empty())
            return;
        steps_.insert(steps_.begin() + first, brokers.begin(), brokers.end());
        start(first);
        Queries(client, stop_).callOn(cluster.brokers, [&](size_t index, const std::string& problem) {
            const std::string address = client.log().dialler().describe(cluster.brokers[index].address);
            set(first + index, problem.empty() ? Passed : Failed,
                problem.empty() ? address + " answers." : problem);
        });
    }

    const Connection& connection_;
    const Security security_;
    const std::stop_token stop_;
    const Report& report_;
    Dialler::Resolver resolver_;
    CheckSteps steps_; ///< Up to Metadata, a step's kind is its place.
    size_t current_ = 0;
};

} // namespace

CheckSteps checkConnection(const Connection& connection, const std::stop_token& stop, const Report& report,
                           kafka::Dialler::Resolver resolver) {
    return Check(connection, stop, report, resolver).run();
}

const CheckStep* firstFailure(const CheckSteps& steps) {
    const auto found = std::ranges::find(steps, Failed, &CheckStep::state);
    return found == steps.end() ? nullptr : &*found;
}

} // namespace millrace
