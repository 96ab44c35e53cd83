#include "pipeline/engine/confusion.h"
#include "ui/browser/preview.h"
#include "ui/plots/legend.h"
#include "ui/plots/view_body.h"
#include "ui/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <array>
#include <cmath>

namespace millrace {
namespace {

constexpr int steps = EvaluationData::steps;
constexpr int bars = 40;
constexpr int lineHeight = 18;
constexpr size_t yesSeries = 1;
constexpr size_t noSeries = 0;

QString percent(double share) {
    return std::isnan(share) ? "–" : QString::number(100 * share, 'f', 1) + '%';
}

QString thresholdText(int step) {
    return QString::number(static_cast<double>(step) / steps);
}

/// The scores of the true yeses above a line and those of the true noes below it, cut by the threshold. Its
/// four quarters are the four counts of the matrix beneath.
class Evaluation : public QWidget {
public:
    explicit Evaluation(Legend* legend) : legend_(legend) {
        setFocusPolicy(Qt::StrongFocus);
        setMouseTracking(true);
    }

    ViewHooks hooks;

    void showView(std::shared_ptr<const ViewData> view) {
        const int before = view_ ? data().threshold : -1;
        view_ = std::move(view);
        // What was chosen here shows until the stage has caught up with it.
        if (!dragging_ && (data().threshold == chosen_ ||
                           (data().threshold != before && !asked_.contains(data().threshold))))
            chosen_.reset();
        if (!chosen_)
            asked_.clear();
        const double area = areaUnderRoc(data());
        legend_->setContent({{Legend::tr("yes"), yesSeries}, {Legend::tr("no"), noSeries}},
                            std::isnan(area) ? "" : Legend::tr("AUC %1").arg(area, 0, 'f', 3));
        changed();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setFont(Theme::font(TextStyle::Small));
        paintScores(painter);
        paintThreshold(painter);
        const Confusion at(data(), threshold());
        paintMatrix(painter, at);
        paintShares(painter, at);
    }

    void mousePressEvent(QMouseEvent* event) override {
        if (event->button() != Qt::LeftButton)
            return event->ignore();
        dragging_ = event->position().y() < matrix().top();
        mouseMoveEvent(event);
        for (int quarter = 0; quarter < 4 && hooks.pick; ++quarter)
            if (cell(quarter).contains(event->position()))
                hooks.pick(view_->terms.key + (quarter < 2 ? " = 1 and " : " = 0 and ") + view_->terms.value +
                           (quarter % 2 == 0 ? " < " : " >= ") + thresholdText(threshold()).toStdString());
    }

    void mouseMoveEvent(QMouseEvent* event) override {
        const QPointF point = event->position();
        setCursor(dragging_ || point.y() < matrix().top() ? Qt::SplitHCursor
                  : matrix().contains(point)              ? Qt::PointingHandCursor
                                                          : Qt::ArrowCursor);
        if (dragging_)
            choose(5 * qRound((point.x() - scores().left()) / scores().width() * steps / 5));
    }

    void mouseReleaseEvent(QMouseEvent* /*event*/) override {
        if (std::exchange(dragging_, false))
            commit();
    }

    void keyPressEvent(QKeyEvent* event) override {
        if (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right)
            return event->ignore();
        choose(threshold() +
               (event->key() == Qt::Key_Left ? -1 : 1) * (event->modifiers() & Qt::ShiftModifier ? 1 : 10));
        commit();
    }

private:
    const EvaluationData& data() const { return std::get<EvaluationData>(view_->content); }
    int threshold() const { return chosen_.value_or(data().threshold); }

    void choose(int step) {
        chosen_ = std::clamp(step, 0, steps);
        changed();
    }

    void commit() {
        asked_.insert(threshold());
        if (hooks.setParam)
            hooks.setParam("threshold", thresholdText(threshold()).toStdString());
    }

    void changed() {
        const Confusion at(data(), threshold());
        setAccessibleDescription(
            Legend::tr("At %1: %2 found, %3 missed, %4 false alarms, %5 cleared; precision %6, recall %7")
                .arg(thresholdText(threshold()), exactCount(at.found), exactCount(at.missed),
                     exactCount(at.falseAlarms), exactCount(at.cleared), percent(at.precision()),
                     percent(at.recall())));
        update();
    }

    QRectF inner() const { return rect().marginsRemoved({spacing::medium, 0, spacing::medium, 0}); }
    double rowHeight() const { return std::clamp(height() / 9.0, double{lineHeight}, 2.0 * lineHeight); }
    QRectF matrix() const {
        return {inner().left(), inner().bottom() - lineHeight - spacing::tiny - 2 * rowHeight(),
                inner().width(), 2 * rowHeight()};
    }
    QRectF scores() const {
        return {inner().topLeft(), QPointF(inner().right(), matrix().top() - lineHeight)};
    }
    /// Missed and found, and then cleared and false alarms.
    QRectF cell(int quarter) const {
        const int line = quarter / 2;
        return QRectF(matrix().topLeft() + QPointF(quarter % 2 * matrix().width() / 2, line * rowHeight()),
                      matrix().size() / 2)
            .adjusted(1, 1, -1, -1);
    }
    double placeOf(int step) const { return scores().left() + scores().width() * step / steps; }

    void paintScores(QPainter& painter) const {
        const QRectF area = scores();
        for (const bool yes : {true, false}) {
            const std::vector<int64_t>& counts = yes ? data().positives : data().negatives;
            std::array<double, bars> sums{};
            for (int step = 0; step <= steps; ++step)
                sums.at(std::min(step * bars / steps, bars - 1)) += static_cast<double>(counts[step]);
            // By logarithm, since the few mistakes are what matters.
            const double tallest = std::log1p(std::max(1.0, std::ranges::max(sums)));
            for (int bar = 0; bar < bars; ++bar) {
                const double length = std::log1p(sums.at(bar)) / tallest * area.height() / 2;
                painter.fillRect(QRectF(placeOf(bar * steps / bars) + 0.5,
                                        area.center().y() + (yes ? -length - 0.5 : 0.5),
                                        area.width() / bars - 1, length),
                                 lineColor(yes ? yesSeries : noSeries));
            }
        }
    }

    void paintThreshold(QPainter& painter) const {
        const Colors& colors = Theme::colors();
        const QRectF axis(scores().bottomLeft(), QSizeF(scores().width(), lineHeight));
        painter.setPen(colors.muted);
        painter.drawText(axis, Qt::AlignLeft | Qt::AlignVCenter, "0");
        painter.drawText(axis, Qt::AlignRight | Qt::AlignVCenter, "1");
        const QColor ink = hasFocus() ? colors.accent : colors.text;
        const double x = placeOf(threshold());
        painter.setPen(QPen(ink, 1.5));
        painter.drawLine(QPointF(x, scores().top()), QPointF(x, axis.top() + 2));
        QRectF handle(0, axis.top() + 1, 4 * spacing::large, lineHeight - 3);
        handle.moveLeft(std::max(0.0, std::min(x - handle.width() / 2, width() - handle.width())));
        painter.setBrush(ink);
        painter.drawRoundedRect(handle, radius::control, radius::control);
        painter.setPen(colors.panel);
        painter.drawText(handle, Qt::AlignCenter, "‹ " + thresholdText(threshold()) + " ›");
    }

    void paintMatrix(QPainter& painter, const Confusion& at) const {
        const std::array counts{at.missed, at.found, at.cleared, at.falseAlarms};
        const std::array names{Legend::tr("missed"), Legend::tr("found"), Legend::tr("cleared"),
                               Legend::tr("false alarms")};
        for (int quarter = 0; quarter < 4; ++quarter) {
            const bool right = quarter == 1 || quarter == 2;
            painter.setPen(Qt::NoPen);
            painter.setBrush(withAlpha(lineColor(quarter < 2 ? yesSeries : noSeries), right ? 0.3F : 0.1F));
            painter.drawRoundedRect(cell(quarter), radius::small, radius::small);
            const QRectF inside = cell(quarter).adjusted(spacing::small, 0, -spacing::small, 0);
            painter.setPen(Theme::colors().text);
            painter.setFont(Theme::font(TextStyle::Small));
            painter.drawText(inside, Qt::AlignVCenter, names.at(quarter));
            painter.setFont(Theme::font(TextStyle::Strong));
            painter.drawText(inside, Qt::AlignVCenter | Qt::AlignRight, exactCount(counts.at(quarter)));
        }
    }

    void paintShares(QPainter& painter, const Confusion& at) const {
        QString text =
            Legend::tr("Precision %1   Recall %2").arg(percent(at.precision()), percent(at.recall()));
        for (const QString& more : {Legend::tr("   F1 %1").arg(percent(at.f1())),
                                    Legend::tr("   Accuracy %1").arg(percent(at.accuracy()))})
            if (painter.fontMetrics().horizontalAdvance(text + more) <= inner().width())
                text += more;
        painter.drawText(inner(), Qt::AlignBottom | Qt::AlignHCenter, text);
    }

    Legend* legend_;
    std::shared_ptr<const ViewData> view_;
    std::optional<int> chosen_;
    QSet<int> asked_; ///< Of the stage, since it last agreed.
    bool dragging_ = false;
};

} // namespace

ViewBody evaluationBody(Legend* legend) {
    auto* evaluation = new Evaluation(legend);
    evaluation->setObjectName("evaluation");
    return {evaluation,
            [evaluation](std::shared_ptr<const ViewData> view) { evaluation->showView(std::move(view)); },
            [evaluation](ViewHooks hooks) { evaluation->hooks = std::move(hooks); }};
}

} // namespace millrace
