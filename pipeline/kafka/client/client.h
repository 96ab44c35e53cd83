#pragma once

#include "pipeline/kafka/client/connection_log.h"
#include "pipeline/kafka/client/handles.h"
#include "pipeline/kafka/settings.h"

namespace millrace::kafka {

/// A librdkafka client that prints nothing, and remembers why its connections failed.
/// Its members may be called from any thread.
class Client {
public:
    struct Options {
        rd_kafka_type_t type = RD_KAFKA_CONSUMER;
        Settings defaults; ///< The connection's own settings override these.
        int events = 0;    ///< RD_KAFKA_EVENT_ flags for the main queue.
        std::function<void(rd_kafka_conf_t*)>
            configure{}; ///< Has the last word. It lives as long as the handle.
        Dialler::Resolver resolver = getaddrinfo;
    };

    /// Starts to connect, without waiting. Throws std::invalid_argument if the settings cannot work.
    Client(const Connection& connection, const Options& options);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    /// Waits only a moment for threads that are stuck, as in a name lookup or a request for a token.
    ~Client();

    rd_kafka_t* get() const { return shared_->handle.get(); }
    /// For a call that may outlast this.
    std::shared_ptr<rd_kafka_t> share() const { return {shared_, get()}; }
    /// Throws if Kafka allows no topic of that name.
    TopicHandle topic(const std::string& name) const;
    bool readsCommitted() const;

    ConnectionLog& log() { return log_; }
    /// Has the latest attempt on this `host:port` failed?
    bool failed(const std::string& address) const { return log_.peer(address).failure.has_value(); }
    /// Has every way into the cluster been tried, and failed?
    bool failedEverywhere() const { return log_.failedEverywhere(); }
    void noteAnswer(const std::string& address) { log_.noteAnswer(address); }
    /// Sentences that name the address and the cause.
    std::string whyUnreachable() const { return log_.whyUnreachable(); }
    std::string whyUnreachable(const std::string& address) const { return log_.whyUnreachable(address); }

private:
    struct Shared {
        Shared(const Connection& connection, const Options& options)
            : log(connection, options.resolver), configure(options.configure) {}

        ConnectionLog log;
        std::function<void(rd_kafka_conf_t*)> configure;
        Handle<rd_kafka_t, rd_kafka_destroy> handle; ///< Last, since its threads use the others.
    };

    std::shared_ptr<Shared> shared_;
    ConnectionLog& log_;
};

} // namespace millrace::kafka
