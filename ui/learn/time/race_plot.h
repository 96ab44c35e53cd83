#pragma once

#include "pipeline/inspect/device_race.h"
#include "ui/plots/plot.h"

namespace millrace {

/// Throughput against latency: a line for each device, and a point for each batch size.
class RacePlot final : public Plot {
public:
    explicit RacePlot(Legend* legend);

    void showContenders(std::vector<Contender> contenders);

private:
    void arrange() override;
    std::optional<Readout> readoutAt(QPoint pointer) const override;
    std::string pickAt(QPoint /*pointer*/) const override { return {}; }

    std::vector<Contender> contenders_;
};

} // namespace millrace
