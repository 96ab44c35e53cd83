#include "pipeline/kafka/client/client.h"

#include "pipeline/stopping/stragglers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace millrace::kafka {
namespace {

void onLog(const rd_kafka_t* handle, int, const char* facility, const char* text) {
    static_cast<ConnectionLog*>(rd_kafka_opaque(handle))->noteLine(facility, text);
}

/// Only watches: OpenSSL's verdict stands.
int onCertificate(rd_kafka_t*, const char* broker, int32_t, int* error, int depth, const char* der,
                  size_t size, char* why, size_t whySize, void* log) {
    static_cast<ConnectionLog*>(log)->noteCertificate(broker, {der, size}, depth, *error);
    std::fill_n(why, whySize, '\0');
    return *error == 0 ? 1 : 0;
}

/// librdkafka goes on knowing the broker by its advertised name, which is what TLS verifies.
int onResolve(const char* host, const char* port, const addrinfo* hints, addrinfo** found, void* log) {
    if (host == nullptr && port == nullptr && hints == nullptr) {
        freeaddrinfo(*found);
        return 0;
    }
    const std::string address = joinAddress(host != nullptr ? host : "", port != nullptr ? port : "9092");
    return static_cast<ConnectionLog*>(log)->dialler().resolve(address, hints, found);
}

} // namespace

Client::Client(const Connection& connection, const Options& options)
    : shared_(std::make_shared<Shared>(connection, options)), log_(shared_->log) {
    Config config(rd_kafka_conf_new());
    std::array<char, 512> error{};
    const auto apply = [&](const Settings& settings) {
        for (const auto& [name, value] : settings)
            if (rd_kafka_conf_set(config.get(), name.c_str(), value.c_str(), error.data(), error.size()) !=
                RD_KAFKA_CONF_OK)
                throw std::invalid_argument(log_.withoutSecrets(error.data()));
    };
    apply({{"client.id", "millrace"},
           {"allow.auto.create.topics", "false"},
           {"debug", "broker"}, // Tells the log of every change of state.
           {"enable.metrics.push", "false"},
           {"log.thread.name", "false"},
           {"reconnect.backoff.max.ms", "2000"},
           {"socket.connection.setup.timeout.ms", "7000"},
           {"socket.keepalive.enable", "true"},
           {"socket.nagle.disable", "true"}});
    apply(options.defaults);
    apply(clientSettings(connection));
    apply({{"bootstrap.servers", fmt::to_string(fmt::join(log_.bootstrap(), ","))}});
    rd_kafka_conf_set_events(config.get(), options.events);
    rd_kafka_conf_set_opaque(config.get(), &log_);
    rd_kafka_conf_set_log_cb(config.get(), onLog);
    rd_kafka_conf_set_resolve_cb(config.get(), onResolve);
    rd_kafka_conf_set_ssl_cert_verify_cb(config.get(), onCertificate);
    if (options.configure)
        options.configure(config.get());

    // librdkafka takes the configuration over only if it succeeds.
    rd_kafka_conf_t* handedOver = config.release();
    shared_->handle.reset(rd_kafka_new(options.type, handedOver, error.data(), error.size()));
    if (!shared_->handle) {
        config.reset(handedOver);
        throw std::invalid_argument("The connection's settings do not work: " +
                                    log_.withoutSecrets(error.data()));
    }
}

Client::~Client() {
    releaseAside(std::move(shared_), std::chrono::milliseconds(50));
}

TopicHandle Client::topic(const std::string& name) const {
    const auto legal = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-';
    };
    if (name.empty() || name.size() > 249 || !std::ranges::all_of(name, legal))
        throw std::invalid_argument(fmt::format(
            "\"{}\" is not a topic's name, which has 1 to 249 letters, digits, dots, dashes and underscores.",
            name));
    TopicHandle topic(rd_kafka_topic_new(get(), name.c_str(), nullptr));
    if (!topic)
        throw std::runtime_error(
            fmt::format("Cannot use the topic {}: {}.", name, rd_kafka_err2str(rd_kafka_last_error())));
    return topic;
}

bool Client::readsCommitted() const {
    std::array<char, 32> level{};
    size_t size = level.size();
    rd_kafka_conf_get(rd_kafka_conf(get()), "isolation.level", level.data(), &size);
    return std::string_view(level.data()) == "read_committed";
}

} // namespace millrace::kafka
