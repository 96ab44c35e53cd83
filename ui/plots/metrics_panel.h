#pragma once

#include "pipeline/engine/snapshot.h"
#include "ui/panels/tab_panel.h"
#include "ui/plots/view_body.h"

namespace millrace {

class Placeholder;
class TimelineView;

/// Throughput, latency and lag over the last minute, and the timeline. They go on while the views are paused.
class MetricsPanel : public TabPanel {
    Q_OBJECT

public:
    MetricsPanel();

    void showSnapshot(const Snapshot& snapshot);
    TimelineView* timeline() const { return timeline_; }
    void showTimeline();

private:
    struct Measure {
        std::string name;
        double (*of)(const Metrics&);
    };
    struct Page {
        ViewBody body;
        Placeholder* placeholder;
        std::vector<Measure> measures;
    };

    void addPlot(const QString& name, const QString& title, std::vector<Measure> measures);
    void showMetrics(const std::vector<Metrics>& metrics);

    std::vector<Page> pages_;
    TimelineView* timeline_;
    std::optional<double> shownUntil_;
};

} // namespace millrace
