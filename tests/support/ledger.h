#pragma once

#include "pipeline/kafka/producer.h"

#include <QString>

#include <map>

namespace millrace::test {

/// Writes numbered messages to a new topic, and accounts for each of them in a pipeline's output. A message's
/// `n` is its place in its partition, which is the offset that Kafka must give it.
class Ledger {
public:
    /// A Compute stage, for chain(), whose rows fault() takes.
    static const std::string keeping;

    Ledger(const Connection& cluster, const std::string& topic);

    /// To each of these partitions. Returns once they are confirmed.
    void write(const std::vector<int32_t>& partitions, int64_t count);
    int64_t total() const;
    /// The first message that these JSON lines lack, repeat or have out of order, or an empty string.
    QString fault(std::string_view rows) const;

private:
    Connection cluster_;
    std::string topic_;
    std::unique_ptr<Producer> producer_;
    std::map<int32_t, int64_t> written_;
};

} // namespace millrace::test
