// What a tile shows. Its menu and its dragging are in view_tile_input.cpp.
#include "ui/plots/tiles/view_tile.h"

#include "pipeline/engine/confusion.h"
#include "ui/browser/controls.h"
#include "ui/panels/labels.h"
#include "ui/panels/placeholder.h"
#include "ui/plots/legend.h"
#include "ui/plots/tiles/coverage_line.h"
#include "ui/theme/icons.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

namespace millrace {
namespace {

struct BodyFor {
    Legend* legend;

    ViewBody operator()(const TimeSeriesData&) const { return timeSeriesBody(legend); }
    ViewBody operator()(const HistogramData&) const { return histogramBody(legend, ViewTile::tr("rows")); }
    ViewBody operator()(const BarData&) const { return barBody(legend); }
    ViewBody operator()(const TableData&) const { return tableBody(legend); }
    ViewBody operator()(const GridData&) const { return gridBody(legend); }
    ViewBody operator()(const NumberData&) const { return numberBody(legend); }
    ViewBody operator()(const FramesData&) const { return framesBody(legend); }
    ViewBody operator()(const MapsData&) const { return mapsBody(legend); }
    ViewBody operator()(const EvaluationData&) const { return evaluationBody(legend); }
};

struct IsEmpty {
    bool operator()(const TimeSeriesData& data) const {
        return std::ranges::all_of(
            data.lines, [](const auto& line) { return line.seconds.empty() && line.openSeconds.empty(); });
    }
    bool operator()(const HistogramData& data) const { return data.counts.empty(); }
    bool operator()(const BarData& data) const { return data.values.empty(); }
    bool operator()(const TableData& data) const { return data.rows.rows == 0; }
    bool operator()(const GridData& data) const { return data.cells.empty(); }
    bool operator()(const NumberData&) const { return false; }
    bool operator()(const FramesData& data) const { return data.frames.empty(); }
    bool operator()(const MapsData& data) const { return data.maps.empty(); }
    bool operator()(const EvaluationData& data) const { return Confusion(data, 0).total() == 0; }
};

} // namespace

ViewTile::ViewTile(const QString& kind, TimeLink* time)
    : kind_(kind), time_(time), title_(new ElidedLabel(TextStyle::Strong, &Colors::text)),
      legend_(new Legend), follow_(textButton("followLive", tr("Show all"),
                                              tr("Undo the zoom, and follow the data as it comes"), "link")),
      maximise_(iconButton("maximiseView", "maximise", tr("Maximise"))),
      more_(iconButton("viewMenu", "more", tr("Zoom, move and export"))), menu_(new QMenu(this)),
      coverage_(new CoverageLine), bodyLayout_(new QVBoxLayout) {
    setAutoFillBackground(true);
    title_->setText(kind);
    title_->setMinimumWidth(spacing::large * 4);
    legend_->setMinimumWidth(spacing::large * 7);
    auto* content = new QWidget;
    content->setLayout(bodyLayout_);
    bodyLayout_->setContentsMargins({});
    placeholder_ = new Placeholder(content);

    auto* head = new QHBoxLayout;
    head->setContentsMargins(spacing::medium, spacing::small + 2, spacing::medium, spacing::tiny);
    head->setSpacing(spacing::medium);
    head->addWidget(title_);
    head->addWidget(legend_, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(head);
    column->addWidget(placeholder_, 1);
    auto* foot = new QHBoxLayout;
    foot->setContentsMargins(0, 0, spacing::tiny, 0);
    foot->addWidget(coverage_, 1);
    follow_->setFont(Theme::font(TextStyle::Small));
    follow_->setCursor(Qt::PointingHandCursor);
    foot->addWidget(follow_);
    for (QToolButton* button : {maximise_, more_}) {
        button->setIconSize({spacing::medium, spacing::medium});
        button->setFixedSize(spacing::row, coverage_->height());
        foot->addWidget(button);
    }
    column->addLayout(foot);
    connect(follow_, &QPushButton::clicked, this, [this] { body_.plot->follow(); });
    connect(maximise_, &QToolButton::clicked, this, &ViewTile::maximiseToggled);
    connect(more_, &QToolButton::clicked, this,
            [this] { menu_->popup(more_->mapToGlobal(more_->rect().bottomLeft())); });
    connect(menu_, &QMenu::aboutToShow, this, &ViewTile::fillMenu);
    connect(coverage_, &CoverageLine::readAgainClicked, this, &ViewTile::readAgainClicked);
    explainAbsence(nullptr, RunState::Idle);
}

void ViewTile::showStatus(const StageStatus* status, RunState state, bool canReadAgain) {
    covered_ = status != nullptr ? status->coverage : Coverage();
    coverage_->showCoverage(covered_, canReadAgain);
    const auto view = status != nullptr ? status->view : nullptr;
    // A view that is being mended keeps the title that it had.
    const QString title = view && !view->title.empty() ? QString::fromStdString(view->title) : kind_;
    if (view && title != title_->text()) {
        title_->setText(title);
        title_->updateGeometry();
    }
    if (view && !std::visit(IsEmpty(), view->content))
        showView(view);
    else
        explainAbsence(status, state);
}

void ViewTile::showView(const std::shared_ptr<const ViewData>& view) {
    if (view == shown_)
        return;
    if (!shown_ || shown_->content.index() != view->content.index()) {
        delete body_.widget;
        body_ = std::visit(BodyFor{legend_}, view->content);
        bodyLayout_->addWidget(body_.widget);
        if (body_.attach)
            body_.attach(
                {[this](const std::string& condition) { Q_EMIT picked(title_->text(), condition, covered_); },
                 [this](const std::string& name, const std::string& value) {
                     Q_EMIT paramChosen(name, value);
                 },
                 [this] { showZoom(); }, time_});
    }
    shown_ = view;
    body_.widget->setAccessibleName(title_->text());
    body_.show(view);
    placeholder_->showContent();
    showZoom();
}

void ViewTile::explainAbsence(const StageStatus* status, RunState state) {
    shown_.reset();
    delete std::exchange(body_, {}).widget;
    legend_->setContent({}, {});
    legend_->setRamp({}, {});
    showZoom();
    if (status != nullptr) {
        const auto error =
            std::ranges::find(status->diagnostics, Diagnostic::Severity::Error, &Diagnostic::severity);
        if (error != status->diagnostics.end()) {
            placeholder_->explain(QString::fromStdString(error->message), {}, "error");
            return;
        }
    }
    if (status != nullptr && status->coverage.messages > 0 && state != RunState::Finished &&
        state != RunState::Running)
        placeholder_->explain(tr("No rows have reached this view up to here."));
    else if (state == RunState::Starting || state == RunState::Running || state == RunState::Paused)
        placeholder_->explain(tr("Waiting for the first rows…"));
    else if (state == RunState::Finished)
        placeholder_->explain(tr("The run gave this view nothing to draw."));
    else
        placeholder_->explain(tr("Press Run to fill this view."));
}

void ViewTile::showZoom() {
    follow_->setVisible(body_.plot != nullptr && body_.plot->isZoomed());
}

void ViewTile::setMaximised(bool maximised) {
    maximise_->setIcon(icon(maximised ? "restore" : "maximise"));
    maximise_->setToolTip(maximised ? tr("Show the rest again") : tr("Maximise"));
    maximise_->setAccessibleName(maximise_->toolTip());
}

} // namespace millrace
