#pragma once

#include "pipeline/inspect/device_race.h"

class QWidget;

namespace millrace {

class Legend;

/// Throughput against latency: a line for each device, and a point for each batch size.
struct RaceBody {
    QWidget* widget = nullptr;
    std::function<void(std::vector<Contender>)> show;
};

RaceBody raceBody(Legend* legend);

} // namespace millrace
