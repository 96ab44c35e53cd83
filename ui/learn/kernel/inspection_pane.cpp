#include "ui/learn/kernel/inspection_pane.h"

#include "ui/browser/controls.h"
#include "ui/learn/kernel/inspection_view.h"
#include "ui/theme/large_type.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMainWindow>
#include <QPushButton>
#include <QScreen>
#include <QSplitter>

namespace millrace {
namespace {

constexpr QMargins margins(spacing::medium, spacing::small, spacing::medium, spacing::medium);

} // namespace

InspectionPane::InspectionPane()
    : inspect_(textButton("inspect", tr("Inspect this batch"),
                          tr("Runs the latest rows on the simulator, and follows every warp"), "primary")),
      keep_(
          textButton("keepInspection", tr("Keep to compare"), tr("Keeps this result beside the next ones"))),
      advice_(wrappingLabel("inspectionAdvice", TextStyle::Body, "muted")),
      kept_(new InspectionView(tr("Kept"))), latest_(new InspectionView(tr("On the simulator"))) {
    keep_->setCheckable(true);
    keep_->setEnabled(false);
    advice_->setAlignment(Qt::AlignCenter);
    connect(inspect_, &QPushButton::clicked, this, &InspectionPane::inspectAsked);
    connect(keep_, &QPushButton::toggled, this, &InspectionPane::setKeeping);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(inspect_);
    buttons->addWidget(keep_);
    buttons->addStretch();
    auto* results = new QHBoxLayout;
    results->setSpacing(spacing::large);
    for (QWidget* widget : std::initializer_list<QWidget*>{advice_, kept_, latest_})
        results->addWidget(widget, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(margins);
    column->addLayout(buttons);
    column->addLayout(results, 1);
}

void InspectionPane::setCanInspect(bool can) {
    inspect_->setEnabled(can);
}

void InspectionPane::advise(const QString& text) {
    advice_->setText(text);
}

void InspectionPane::showInspection(std::shared_ptr<const Inspection> inspection) {
    advice_->hide();
    keep_->setEnabled(true);
    latest_->showInspection(std::move(inspection));
}

const Inspection* InspectionPane::kept() const {
    return keep_->isChecked() ? kept_->inspection().get() : nullptr;
}

void InspectionPane::setKeeping(bool on) {
    keep_->setText(on ? tr("Stop comparing") : tr("Keep to compare"));
    if (on)
        kept_->showSameAs(*latest_);
    kept_->setVisible(on);
    if (auto* sides = qobject_cast<QSplitter*>(parentWidget())) {
        const int left = sides->width() / (on ? 3 : 2);
        sides->setSizes({left, sides->width() - left});
    }
}

void arrangeKernelWindow(QWidget* window, QWidget* left, InspectionPane* pane) {
    constexpr int leastWidth = 900;
    // As a dialog it stays in front while the user clicks in a lesson or a form.
    window->setWindowFlags(Qt::Dialog | Qt::WindowMaximizeButtonHint | Qt::WindowCloseButtonHint);
    window->setAttribute(Qt::WA_DeleteOnClose);
    left->layout()->setContentsMargins(margins);
    auto* sides = new QSplitter;
    sides->addWidget(left);
    sides->addWidget(pane);
    sides->setChildrenCollapsible(false);
    tightColumn(window)->addWidget(sides);

    // A lesson's text stays in sight if there is room.
    const QRect screen = window->screen()->availableGeometry();
    QRect place(QPoint(),
                QSize(typeSize(1'240), typeSize(700)).boundedTo(screen.size() - QSize(0, 2 * spacing::row)));
    place.moveCenter(screen.center());
    if (const auto* main = qobject_cast<QMainWindow*>(window->parentWidget()->window())) {
        const int free = main->centralWidget()->mapToGlobal(QPoint()).x();
        if (free > place.left() && screen.right() - free >= leastWidth)
            place = place.translated(free - place.left(), 0) & screen;
    }
    window->setGeometry(place);
    sides->setSizes({place.width() / 2, place.width() / 2});
}

} // namespace millrace
