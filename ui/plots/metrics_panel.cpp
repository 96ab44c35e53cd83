#include "ui/plots/metrics_panel.h"

#include "ui/learn/time/timeline_view.h"
#include "ui/panels/labels.h"
#include "ui/panels/placeholder.h"
#include "ui/plots/legend.h"

#include <QTabBar>

namespace millrace {
namespace {

constexpr double spanSeconds = 60;

} // namespace

MetricsPanel::MetricsPanel() : TabPanel("metrics") {
    tabs()->setAccessibleName(tr("Throughput, latency and lag"));
    addPlot(
        "throughputPlot", tr("Throughput"),
        {{tr("messages a second").toStdString(), [](const Metrics& at) { return at.messagesPerSecond; }}});
    addPlot("latencyPlot", tr("Latency"),
            {{tr("median, ms").toStdString(), [](const Metrics& at) { return at.latencyP50Millis; }},
             {tr("p99, ms").toStdString(), [](const Metrics& at) { return at.latencyP99Millis; }}});
    addPlot("lagPlot", tr("Lag"), {{tr("messages yet to be read").toStdString(), [](const Metrics& at) {
                                        return static_cast<double>(at.lag);
                                    }}});
    auto* caption = new ElidedLabel(TextStyle::Small, &Colors::muted, Qt::AlignRight);
    addPage(tr("Timeline"), timeline_ = new TimelineView(caption), caption);
    showMetrics({});
}

void MetricsPanel::showTimeline() {
    tabs()->setCurrentIndex(tabs()->count() - 1);
}

void MetricsPanel::addPlot(const QString& name, const QString& title, std::vector<Measure> measures) {
    auto* legend = new Legend;
    const ViewBody body = recentSeriesBody(legend, spanSeconds);
    body.widget->setObjectName(name);
    body.widget->setAccessibleName(title);
    auto* placeholder = new Placeholder(body.widget);
    addPage(title, placeholder, legend);
    pages_.push_back({body, placeholder, std::move(measures)});
}

void MetricsPanel::showSnapshot(const Snapshot& snapshot) {
    const auto until =
        snapshot.metrics.empty() ? std::nullopt : std::optional(snapshot.metrics.back().seconds);
    if (std::exchange(shownUntil_, until) != until)
        showMetrics(snapshot.metrics);
}

void MetricsPanel::showMetrics(const std::vector<Metrics>& metrics) {
    for (const Page& page : pages_) {
        if (metrics.empty())
            page.placeholder->explain(tr("Press Run to see how the messages flow."));
        else
            page.placeholder->showContent();
        TimeSeriesData series;
        for (const Measure& measure : page.measures) {
            auto& line = series.lines.emplace_back();
            line.key = measure.name;
            for (const Metrics& at : metrics) {
                if (const double ago = at.seconds - metrics.back().seconds; ago >= -spanSeconds) {
                    line.seconds.push_back(ago);
                    line.values.push_back(measure.of(at));
                }
            }
        }
        page.body.show(std::make_shared<const ViewData>(ViewData{.content = std::move(series)}));
    }
}

} // namespace millrace
