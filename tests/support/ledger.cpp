#include "tests/support/ledger.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace millrace::test {

const std::string Ledger::keeping = R"(compute {"keep": ["_partition", "_offset", "n"]})";

Ledger::Ledger(const Connection& cluster, const std::string& topic) : cluster_(cluster), topic_(topic) {}

void Ledger::write(const std::vector<int32_t>& partitions, int64_t count) {
    // A new one learns of added partitions.
    if (!producer_ || std::ranges::max(partitions) >= producer_->partitions())
        producer_ = std::make_unique<Producer>(cluster_, topic_, ProducerOptions{.outlastsOutages = true});
    for (; count > 0; --count)
        for (const int32_t partition : partitions)
            producer_->send(
                {.value = fmt::format(R"({{"n":{}}})", written_[partition]++), .partition = partition});
    producer_->flush();
}

int64_t Ledger::total() const {
    int64_t total = 0;
    for (const auto& entry : written_)
        total += entry.second;
    return total;
}

QString Ledger::fault(std::string_view rows) const {
    std::map<int32_t, int64_t> next;
    while (!rows.empty()) {
        const std::string line(rows.substr(0, rows.find('\n')));
        rows.remove_prefix(std::min(line.size() + 1, rows.size()));
        const auto row = nlohmann::json::parse(line, nullptr, false);
        if (!row.is_object())
            return QString("Not a row: %1").arg(line.c_str());
        if (const int64_t due = next[row.at("_partition")]++; row.at("_offset") != due || row.at("n") != due)
            return QString("Offset %1 was due, but the row is %2").arg(due).arg(line.c_str());
    }
    for (const auto& [partition, count] : written_)
        if (next[partition] != count)
            return QString("Partition %1 gave %2 rows of %3").arg(partition).arg(next[partition]).arg(count);
    return {};
}

} // namespace millrace::test
