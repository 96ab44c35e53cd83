#pragma once

#include "kernels/cpu/cpu_device.h"
#include "kernels/selftest/trial.h"
#include "pipeline/formats/decoder.h"

#include <algorithm>
#include <tuple>

namespace millrace::test {

/// Decodes a batch as a run does, both by the device's scanner and by the reference alone. Gives the first
/// difference in columns, problems or changes of schema, or nothing.
inline std::string decodersDiffer(Device& device, const RawBatch& batch, Schema schema, const Needs& needs) {
    static const std::shared_ptr<Device> cpu = makeCpuDevice();
    const auto facts = [](const Problem& problem) {
        return std::tie(problem.field, problem.offset, problem.cause, problem.excerpt, problem.kind);
    };
    Decoder fastest;
    Decoder reference(Decoder::Way::Reference);
    for (int32_t row = 0; row < batch.size();) {
        const DecodePlan plan(schema, needs);
        const Decoded actual = fastest.decode(device, batch, row, batch.size(), plan);
        const Decoded expected = reference.decode(*cpu, batch, row, batch.size(), plan);
        const std::string from = "From message " + std::to_string(row) + ", ";
        if (actual.end != expected.end || actual.changes != expected.changes ||
            actual.becomesJson != expected.becomesJson)
            return from + "they stop at " + std::to_string(actual.end) + " and " +
                   std::to_string(expected.end);
        if (actual.problems.counts != expected.problems.counts ||
            actual.problems.kinds != expected.problems.kinds ||
            !std::ranges::equal(actual.problems.listed, expected.problems.listed, {}, facts, facts))
            return from + "the problems differ";
        if (const std::string wrong =
                selftest::difference(device.download(actual.rows), cpu->download(expected.rows));
            !wrong.empty())
            return from + wrong;
        schema.format = expected.becomesJson ? MessageFormat::Json : schema.format;
        for (const Schema::Entry& change : expected.changes)
            schema.merge(change);
        row = expected.end;
    }
    return {};
}

} // namespace millrace::test
