#include "ui/learn/time/compare_page.h"

#include "ui/browser/controls.h"
#include "ui/panels/placeholder.h"
#include "ui/plots/legend.h"
#include "ui/window/workbench.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

namespace millrace {

/// From the thread that measures.
struct ComparePage::Progress {
    std::mutex mutex;
    std::optional<std::vector<Contender>> news;
    double share = 0;
};

ComparePage::ComparePage(Workbench* workbench)
    : workbench_(workbench),
      measure_(textButton("measureDevices", {}, tr("Runs history through each device"), "primary")),
      bar_(progressBar("compareProgress", tr("Measuring"))),
      verdict_(wrappingLabel("compareVerdict", TextStyle::Body)) {
    auto* legend = new Legend;
    plot_ = raceBody(legend);
    placeholder_ = new Placeholder(plot_.widget);
    QLabel* method = wrappingLabel("compareMethod", TextStyle::Small, "muted");
    method->setText(
        tr("Each point is one batch size, with its messages beside it. Batches go one at a time through "
           "decoding, copies and every stage but the sinks. Up and to the left is better. A live stream adds "
           "the wait for a batch to fill. Stop the run for steadier figures."));
    auto* head = new QHBoxLayout;
    head->setSpacing(spacing::medium);
    head->addWidget(measure_);
    head->addWidget(bar_, 1);
    head->addWidget(legend, 2);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::large, spacing::medium, spacing::large, spacing::medium);
    column->setSpacing(spacing::small);
    column->addLayout(head);
    column->addWidget(verdict_);
    column->addWidget(placeholder_, 1);
    column->addWidget(method);
    connect(measure_, &QPushButton::clicked, this,
            [this] { errand_.isRunning() ? setMeasuring(false) : measure(); });
    measure();
}

void ComparePage::setMeasuring(bool measuring) {
    if (!measuring) {
        errand_.cancel();
        progress_.reset();
    }
    measure_->setText(measuring ? tr("Stop") : tr("Measure again"));
    bar_->setValue(0);
    bar_->setVisible(measuring);
}

void ComparePage::measure() {
    verdict_->clear();
    placeholder_->explain(tr("Measuring…"));
    progress_ = std::make_shared<Progress>();
    errand_.start(
        [this, progress = progress_, capture = workbench_->takeCapture().share(),
         folder = workbench_->document()->folder()](const std::stop_token& stop) -> Errand::Finish {
            const auto report = [&](const std::vector<Contender>& contenders, double share) {
                const std::scoped_lock lock(progress->mutex);
                progress->news = contenders;
                progress->share = share;
            };
            return [this, contenders = raceDevices(*capture.get(),
                                                   {.folder = folder, .progress = report, .stop = stop})] {
                setMeasuring(false);
                showResults(contenders);
                verdict_->setText(QString::fromStdString(raceVerdict(contenders)));
            };
        },
        [this](const QString& cause) {
            setMeasuring(false);
            placeholder_->explain(
                workbench_->snapshot()->historyMessages == 0
                    ? tr("Run the pipeline first. Its history is what the devices are given.")
                    : cause);
        });
    setMeasuring(true);
}

void ComparePage::poll() {
    if (!progress_)
        return;
    const std::scoped_lock lock(progress_->mutex);
    bar_->setValue(qRound(progress_->share * bar_->maximum()));
    if (const auto news = std::exchange(progress_->news, std::nullopt))
        showResults(*news);
}

void ComparePage::showResults(const std::vector<Contender>& contenders) {
    plot_.show(contenders);
    if (std::ranges::all_of(contenders, [](const Contender& contender) { return contender.heats.empty(); }))
        placeholder_->explain(tr("No device could be measured."));
    else
        placeholder_->showContent();
}

} // namespace millrace
