#include "ui/learn/inspection_view.h"

#include "ui/browser/controls.h"
#include "ui/learn/source_edit.h"
#include "ui/learn/warp_views.h"
#include "ui/panels/labels.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QSlider>

#include <bit>

namespace millrace {
namespace {

constexpr int mostPrintedLines = 4;

std::map<int, SourceEdit::Note> notesOn(const Inspection& inspection) {
    std::map<int, SourceEdit::Note> notes;
    for (const auto& [file, line, counts] : inspection.run.report.lines) {
        const double active =
            static_cast<double>(counts.activeLanes) / static_cast<double>(counts.instructions);
        if (file.ends_with("kernel.cu"))
            notes[int(line)] = {InspectionView::tr("%1 lanes").arg(active, 0, 'g', 3), false, active / 32};
    }
    if (inspection.fault)
        notes[inspection.fault->line].error = true;
    return notes;
}

/// Two variants often differ in nothing else.
QString valuesText(const KernelLaunch& launch) {
    QString text;
    for (const KernelParam& param : launch.kernel->params)
        if (const auto given = launch.values.find(param.name); param.role == KernelParam::Role::Value)
            text += QString(", %1 = %2")
                        .arg(QString::fromStdString(param.name))
                        .arg(given != launch.values.end() ? given->second : param.usual);
    return text;
}

QString accessText(const Inspection& inspection, const sim::WarpStep& step) {
    if (step.touch == sim::WarpStep::Touch::None)
        return InspectionView::tr("No access to memory.");
    const QString verb = step.writes ? InspectionView::tr("Writes") : InspectionView::tr("Reads");
    if (step.touch == sim::WarpStep::Touch::Shared)
        return step.counts.bankConflicts == 0
                   ? InspectionView::tr("%1 shared memory, with no conflict among its 32 banks.").arg(verb)
                   : InspectionView::tr("%1 shared memory, with a %2-way bank conflict.")
                         .arg(verb)
                         .arg(step.counts.worstBankWays);
    const QString name = step.argument < 0
                             ? InspectionView::tr("global memory")
                             : QString::fromStdString(inspection.launch.kernel->params[step.argument].name);
    return InspectionView::tr("%1 %2: %3 bytes from %4 of its 32-byte sectors.")
        .arg(verb, name)
        .arg(std::popcount(step.touching) * step.bytes)
        .arg(step.counts.sectors);
}

} // namespace

InspectionView::InspectionView(QString title)
    : title_(std::move(title)), heading_(new ElidedLabel(TextStyle::Strong, &Colors::text)),
      summary_(wrappingLabel("inspectionSummary", TextStyle::Small, "muted")), grid_(new WarpGrid),
      listing_(new SourceEdit("inspectedSource")), stepper_(new QSlider(Qt::Horizontal)),
      step_(new ElidedLabel(TextStyle::Body, &Colors::text)), lanes_(new LaneView),
      access_(new ElidedLabel(TextStyle::Body, &Colors::text)), thread_(new ElidedLabel(TextStyle::Small)),
      printed_(wrappingLabel("inspectionOutput", TextStyle::SmallCode)) {
    listing_->setReadOnly(true);
    listing_->setFont(Theme::font(TextStyle::SmallCode));
    listing_->setAccessibleName(tr("The source, with the mean of active lanes on each line"));
    stepper_->setObjectName("stepper");
    stepper_->setAccessibleName(tr("Step"));
    heading_->setObjectName("inspectionHeading");
    step_->setObjectName("stepText");
    access_->setObjectName("accessText");
    thread_->setObjectName("threadText");
    QPushButton* back = textButton("stepBack", tr("Back"), tr("To the warp's last step"));
    QPushButton* next = textButton("stepOn", tr("Step"), tr("To the warp's next line or access"));
    auto* steps = new QHBoxLayout;
    steps->addWidget(back);
    steps->addWidget(next);
    steps->addWidget(stepper_, 1);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(spacing::tiny + 2);
    column->addWidget(heading_);
    column->addWidget(summary_);
    column->addWidget(grid_);
    column->addWidget(listing_, 1);
    column->addLayout(steps);
    for (QWidget* widget : std::initializer_list<QWidget*>{step_, lanes_, access_, thread_, printed_})
        column->addWidget(widget);

    connect(back, &QPushButton::clicked, this, [this] { stepper_->setValue(stepper_->value() - 1); });
    connect(next, &QPushButton::clicked, this, [this] { stepper_->setValue(stepper_->value() + 1); });
    connect(stepper_, &QSlider::valueChanged, this, &InspectionView::showStep);
    connect(grid_, &WarpGrid::warpChosen, this, &InspectionView::chooseWarp);
    connect(lanes_, &LaneView::lanePointedAt, this,
            [this](int lane) { thread_->setText(inspection_->describeThread(warp_, lane)); });
    hide();
}

void InspectionView::showInspection(std::shared_ptr<const Inspection> inspection) {
    inspection_ = std::move(inspection);
    heading_->setText(title_ + valuesText(inspection_->launch));
    summary_->setText(inspection_->summary());
    listing_->setPlainText(QString::fromStdString(inspection_->launch.kernel->source));
    listing_->setNotes(notesOn(*inspection_));
    const QString printed = QString::fromStdString(inspection_->run.printed)
                                .trimmed()
                                .section('\n', 0, mostPrintedLines - 1)
                                .left(400);
    printed_->setText(inspection_->fault ? inspection_->fault->what() : printed);
    setRole(printed_, inspection_->fault ? "error" : "muted");
    printed_->setVisible(!printed_->text().isEmpty());
    chooseWarp(warp_ < std::ssize(inspection_->run.warps) ? warp_ : 0);
    show();
}

void InspectionView::showSameAs(const InspectionView& other) {
    warp_ = other.warp_;
    showInspection(other.inspection_);
    stepper_->setValue(other.stepper_->value());
}

void InspectionView::chooseWarp(int warp) {
    warp_ = warp;
    grid_->showWarps(inspection_, warp);
    const std::vector<sim::WarpTrace>& warps = inspection_->run.warps;
    stepper_->setMaximum(warps.empty() ? 0 : std::max(0, int(warps[warp].steps.size()) - 1));
    thread_->setText(inspection_->describeThread(warp, 0));
    showStep();
}

void InspectionView::showStep() {
    const std::vector<sim::WarpTrace>& warps = inspection_->run.warps;
    const bool ran = !warps.empty() && stepper_->value() < std::ssize(warps[warp_].steps);
    const sim::WarpStep step = ran ? warps[warp_].steps[stepper_->value()] : sim::WarpStep();
    listing_->pointAt(int(step.line));
    lanes_->showStep(step);
    access_->setText(ran ? accessText(*inspection_, step) : QString());
    step_->setText(!ran ? tr("This warp did not run.")
                        : tr("Step %1 of %2%3, line %4: %5 of 32 lanes")
                              .arg(stepper_->value() + 1)
                              .arg(stepper_->maximum() + 1)
                              .arg(warps[warp_].cut ? tr(" and more") : QString())
                              .arg(step.line)
                              .arg(std::popcount(step.lanes)));
}

} // namespace millrace
