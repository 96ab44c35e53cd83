#pragma once

#include "pipeline/engine/raw_batch.h"
#include "pipeline/engine/snapshot.h"
#include "pipeline/formats/decode_plan.h"

namespace millrace {

struct Problems {
    std::vector<Problem> listed;           ///< The first few.
    std::map<std::string, int64_t> counts; ///< Of all, by Problem::field.
    std::map<std::string, int64_t> kinds;  ///< Of all, by Problem::kind. Each kind has some in `listed`.
};

struct Decoded {
    Table rows;      ///< One for each message that is not itself a problem.
    int32_t end = 0; ///< The first message that was not decoded.
    /// If either is set, the message at `end` needs a new plan.
    std::vector<Schema::Entry> changes;
    bool becomesJson = false;
    Problems problems;
    bool referred = false; ///< The device scanned them, but left some to the host.
    double millis = 0;
};

class ValueParser;
struct QueuedDecode;

/// Turns messages into columns. One for each thread.
class Decoder {
public:
    /// The bytes that must be zero after a batch's last message.
    static constexpr size_t padding = 64;

    enum class Way : uint8_t {
        Fastest,   ///< The device scans plain JSON, and only what it refers is parsed here.
        Reference, ///< Every message is parsed here. The result is the same.
    };

    explicit Decoder(Way way = Way::Fastest);
    ~Decoder();

    /// Decodes the messages from `begin` up to `end`, and stops early at a change of schema or once the table
    /// is large. `queued` is what queue() gave for that device, batch and plan, if anything. It is used once.
    Decoded decode(Device& device, const RawBatch& batch, int32_t begin, int32_t end, const DecodePlan& plan,
                   QueuedDecode* queued = nullptr);
    /// Starts on a batch without waiting for the device, so that decode() has little left to do. Null unless
    /// the device has a queue and would scan these messages.
    static std::shared_ptr<QueuedDecode> queue(Device& device, const RawBatch& batch, const DecodePlan& plan);

private:
    std::unique_ptr<ValueParser> parser_;
    Way way_;
};

} // namespace millrace
