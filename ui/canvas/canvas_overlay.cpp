#include "ui/canvas/canvas_overlay.h"

#include "ui/theme/theme.h"

#include <QAction>
#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QToolButton>

namespace millrace {
namespace {

class Bubble : public QLabel {
public:
    using QLabel::QLabel;

protected:
    void paintEvent(QPaintEvent* event) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Theme::colors().border);
        painter.setBrush(Theme::colors().raised);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), radius::control,
                                radius::control);
        painter.end();
        QLabel::paintEvent(event);
    }
};

} // namespace

CanvasOverlay::CanvasOverlay(QWidget* canvas, const QList<QAction*>& buttons)
    : QObject(canvas), canvas_(canvas), advice_(new QLabel(canvas)), hint_(new Bubble(canvas)),
      buttons_(new QWidget(canvas)) {
    for (QLabel* label : {advice_, hint_}) {
        label->setTextFormat(Qt::PlainText);
        label->setAlignment(Qt::AlignCenter);
        label->setWordWrap(true);
        label->setAttribute(Qt::WA_TransparentForMouseEvents);
    }
    advice_->setObjectName("emptyCanvas");
    advice_->setText(tr("Drag a topic here to begin.\n\nThen double-click stages in the list to add them "
                        "after it,\nend with a view, and press Run."));
    setRole(advice_, "muted");
    hint_->setMargin(spacing::small);
    hint_->hide();

    buttons_->setObjectName("canvasButtons");
    auto* row = new QHBoxLayout(buttons_);
    row->setContentsMargins({});
    row->setSpacing(0);
    for (QAction* action : buttons) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setFocusPolicy(Qt::NoFocus);
        row->addWidget(button);
    }
    expiry_.setSingleShot(true);
    connect(&expiry_, &QTimer::timeout, hint_, &QWidget::hide);
}

void CanvasOverlay::setEmpty(bool empty) {
    advice_->setVisible(empty);
    buttons_->setVisible(!empty);
}

void CanvasOverlay::showHint(const QString& text, Tone tone) {
    expiry_.stop();
    hint_->setText(text);
    setRole(hint_, tone == Tone::Refusal ? "error" : "");
    hint_->setVisible(!text.isEmpty());
    arrange();
}

void CanvasOverlay::flash(const QString& text) {
    showHint(text, Tone::Refusal);
    expiry_.start(std::chrono::seconds(6));
}

QString CanvasOverlay::hint() const {
    return hint_->isHidden() ? QString() : hint_->text();
}

void CanvasOverlay::arrange() {
    const QRect area = canvas_->rect().marginsRemoved(QMargins() + spacing::small);
    advice_->setGeometry(area);
    const int width =
        std::min(hint_->fontMetrics().horizontalAdvance(hint_->text()) + 2 * spacing::large, area.width());
    hint_->setGeometry(area.center().x() - width / 2, area.top(), width, hint_->heightForWidth(width));
    buttons_->adjustSize();
    buttons_->move(area.bottomRight() - buttons_->rect().bottomRight());
}

} // namespace millrace
