#include "ui/learn/kernel/inspection_view.h"

#include "ui/browser/controls.h"
#include "ui/learn/kernel/inspection_text.h"
#include "ui/learn/kernel/source_edit.h"
#include "ui/learn/kernel/warp_views.h"
#include "ui/panels/labels.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QSlider>

#include <bit>

namespace millrace {
namespace {

constexpr int mostPrintedLines = 4;

std::map<int, SourceEdit::Note> notesOn(const Inspection& inspection, unsigned shown) {
    std::map<int, SourceEdit::Note> notes;
    for (const auto& [file, line, counts] : inspection.launch.report.lines) {
        const double active =
            static_cast<double>(counts.activeLanes) / static_cast<double>(counts.instructions);
        if (file == inspection.launch.files.at(shown))
            notes[int(line)] = {active < 32
                                    ? (active == 1 ? InspectionView::tr("1 lane")
                                                   : InspectionView::tr("%1 lanes").arg(active, 0, 'g', 3))
                                    : QString(),
                                false, active / 32};
    }
    if (inspection.fault)
        notes[inspection.fault->line].error = true;
    return notes;
}

bool touches(const sim::WarpStep& step) {
    return step.touch != sim::WarpStep::Touch::None;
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
    listing_->setToolTip(
        plainToolTip(tr("Each line's bar is the mean of its active lanes. The compiler may move some of a "
                        "line's work into a branch, or give it the jumps of its neighbours.")));
    stepper_->setObjectName("stepper");
    stepper_->setAccessibleName(tr("Step"));
    heading_->setObjectName("inspectionHeading");
    step_->setObjectName("stepText");
    access_->setObjectName("accessText");
    thread_->setObjectName("threadText");
    QPushButton* back = textButton("stepBack", tr("Back"), tr("To the warp's last step"));
    QPushButton* next = textButton("stepOn", tr("Step"), tr("To the warp's next line or access"));
    QPushButton* skip =
        textButton("stepAhead", tr("Next event"), tr("To where the lanes change, or touch memory"));
    auto* steps = new QHBoxLayout;
    steps->addWidget(back);
    steps->addWidget(next);
    steps->addWidget(skip);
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
    connect(skip, &QPushButton::clicked, this, &InspectionView::stepToEvent);
    connect(stepper_, &QSlider::valueChanged, this, &InspectionView::showStep);
    connect(grid_, &WarpGrid::warpChosen, this, &InspectionView::chooseWarp);
    connect(lanes_, &LaneView::lanePointedAt, this,
            [this](int lane) { thread_->setText(threadText(*inspection_, warp_, lane)); });
    hide();
}

void InspectionView::showInspection(std::shared_ptr<const Inspection> inspection) {
    const std::span<const sim::WarpStep> before = steps();
    const bool atAccess = stepper_->value() < std::ssize(before) && touches(before[stepper_->value()]);
    auto accesses = atAccess ? std::ranges::count_if(before.first(stepper_->value() + 1), touches) : 0;
    inspection_ = std::move(inspection);
    heading_->setText(title_ + QString::fromStdString(inspection_->variant));
    heading_->setColor(&Colors::text);
    summary_->setText(launchSummary(*inspection_));
    file_.reset();
    const QString printed = QString::fromStdString(inspection_->printed)
                                .trimmed()
                                .section('\n', 0, mostPrintedLines - 1)
                                .left(400);
    printed_->setText(inspection_->fault ? inspection_->fault->what() : printed);
    setRole(printed_, inspection_->fault ? "error" : "muted");
    printed_->setVisible(!printed_->text().isEmpty());
    chooseWarp(warp_ < std::ssize(inspection_->launch.warps) ? warp_ : 0);
    // Another variant has other steps, but mostly the same accesses in the same order.
    const std::span<const sim::WarpStep> after = steps();
    int step = 0;
    while (accesses > 0 && step < std::ssize(after) && (accesses -= touches(after[step]) ? 1 : 0) > 0)
        ++step;
    stepper_->setValue(step < std::ssize(after) ? step : 0);
    show();
}

void InspectionView::markOutdated() {
    heading_->setText(tr("From before the last edit"));
    heading_->setColor(&Colors::warning);
}

void InspectionView::showSameAs(const InspectionView& other) {
    warp_ = other.warp_;
    showInspection(other.inspection_);
    stepper_->setValue(other.stepper_->value());
}

void InspectionView::chooseWarp(int warp) {
    warp_ = warp;
    grid_->showWarps(inspection_, warp);
    stepper_->setMaximum(std::max(0, int(steps().size()) - 1));
    thread_->setText(threadText(*inspection_, warp, 0));
    showStep();
}

std::span<const sim::WarpStep> InspectionView::steps() const {
    if (!inspection_ || warp_ >= std::ssize(inspection_->launch.warps))
        return {};
    return inspection_->launch.warps[warp_].steps;
}

void InspectionView::stepToEvent() {
    const std::span<const sim::WarpStep> all = steps();
    int next = stepper_->value() + 1;
    while (next < std::ssize(all) && !touches(all[next]) && all[next].lanes == all[next - 1].lanes)
        ++next;
    stepper_->setValue(next);
}

void InspectionView::showStep() {
    const bool ran = stepper_->value() < std::ssize(steps());
    const sim::WarpStep step = ran ? steps()[stepper_->value()] : sim::WarpStep();
    if (std::exchange(file_, step.file) != step.file) {
        const SourceFile source = sourceFile(*inspection_, step.file);
        fileName_ = inspection_->launch.files.size() > 1 ? source.name + ' ' : QString();
        fileKnown_ = source.known;
        listing_->setPlainText(source.text);
        listing_->setNotes(source.known ? notesOn(*inspection_, step.file)
                                        : std::map<int, SourceEdit::Note>());
    }
    listing_->pointAt(fileKnown_ ? int(step.line) : 0);
    lanes_->showStep(step);
    access_->setText(ran ? accessText(*inspection_, step) : QString());
    step_->setText(!ran ? tr("This warp did not run.")
                        : tr("Step %1 of %2%3, %4line %5: %6 of 32 lanes")
                              .arg(stepper_->value() + 1)
                              .arg(stepper_->maximum() + 1)
                              .arg(inspection_->launch.warps[warp_].cut ? tr(" and more") : QString())
                              .arg(fileName_)
                              .arg(step.line)
                              .arg(std::popcount(step.lanes)));
}

} // namespace millrace
