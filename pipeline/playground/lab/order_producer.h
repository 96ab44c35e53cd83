#pragma once

#include "pipeline/kafka/client/client.h"
#include "pipeline/playground/lab/lab_state.h"
#include "pipeline/playground/random.h"

namespace millrace::playground {

/// Writes orders to the lab's topic. It keeps what a broker has not confirmed, and tries again without end
/// and without duplicates. For one thread.
class OrderProducer {
public:
    explicit OrderProducer(const Connection& connection);
    ~OrderProducer();

    /// None of these waits. They fill in `end`, `waiting`, `confirmed` and `refused`.
    void send(LabState& state, int32_t count);
    void sendBroken(LabState& state);
    void takeAnswers(LabState& state);

    /// Asks the leader for `begin`. Waits a moment.
    void askBegin(LabState& state, int32_t partition);

private:
    void write(LabState& state, const std::string& key, const std::string& value);

    kafka::Client client_;
    kafka::TopicHandle topic_;
    kafka::Queue answers_;
    Random random_{1};
    int64_t orders_ = 0;
};

} // namespace millrace::playground
