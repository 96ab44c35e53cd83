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
#include <QTimer>

namespace millrace {
namespace {

constexpr QMargins margins(spacing::medium, spacing::small, spacing::medium, spacing::medium);

/// A lesson's text stays in sight if there is room.
void place(QWidget* window) {
    constexpr int leastWidth = 800;
    const QRect screen = window->screen()->availableGeometry();
    QRect area(QPoint(),
               QSize(typeSize(1'240), typeSize(700)).boundedTo(screen.size() - QSize(0, 2 * spacing::row)));
    area.moveCenter(screen.center());
    if (const auto* main = qobject_cast<QMainWindow*>(window->parentWidget()->window())) {
        const int free = main->centralWidget()->mapToGlobal(QPoint()).x();
        if (free > area.left() && screen.right() - free >= leastWidth)
            area = area.translated(free - area.left(), 0) & screen;
    }
    window->setGeometry(area);
}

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
    // On the right, where they stay put as the pane widens for a comparison.
    buttons->addStretch();
    buttons->addWidget(keep_);
    buttons->addWidget(inspect_);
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

void InspectionPane::markOutdated() {
    latest_->markOutdated();
}

const Inspection* InspectionPane::kept() const {
    return keep_->isChecked() ? kept_->inspection().get() : nullptr;
}

void InspectionPane::setKeeping(bool on) {
    keep_->setText(on ? tr("Stop comparing") : tr("Keep to compare"));
    if (on)
        kept_->showSameAs(*latest_);
    // On a small screen a comparison takes the room that was left for a lesson.
    constexpr int comparingWidth = 960;
    QRect area = window()->geometry();
    const int lacking =
        std::min(typeSize(comparingWidth) - area.width(), area.left() - screen()->availableGeometry().left());
    widened_ = on ? std::max(0, lacking) : widened_;
    area.setLeft(area.left() + (on ? -widened_ : widened_));
    kept_->setVisible(on);
    // Once the layouts know the window's new least size.
    QTimer::singleShot(std::chrono::milliseconds(50), this, [this, on, area] {
        if (widened_ > 0)
            window()->setGeometry(area);
        if (auto* sides = qobject_cast<QSplitter*>(parentWidget())) {
            const int left = area.width() / (on ? 3 : 2);
            sides->setSizes({left, area.width() - left});
        }
    });
}

void arrangeKernelWindow(QWidget* window, QWidget* left, InspectionPane* pane) {
    // As a dialog it stays in front while the user clicks in a lesson or a form.
    window->setWindowFlags(Qt::Dialog | Qt::WindowMaximizeButtonHint | Qt::WindowCloseButtonHint);
    window->setAttribute(Qt::WA_DeleteOnClose);
    left->layout()->setContentsMargins(margins);
    auto* sides = new QSplitter;
    sides->addWidget(left);
    sides->addWidget(pane);
    sides->setChildrenCollapsible(false);
    tightColumn(window)->addWidget(sides);
    place(window);
    sides->setSizes({window->width() / 2, window->width() / 2});
    QObject::connect(&Theme::instance(), &Theme::changed, window, [window, large = isLargeType()]() mutable {
        // By then the main window has its new shape.
        constexpr std::chrono::milliseconds moment(400);
        if (std::exchange(large, isLargeType()) != isLargeType())
            QTimer::singleShot(moment, window, [window] { place(window); });
    });
}

} // namespace millrace
