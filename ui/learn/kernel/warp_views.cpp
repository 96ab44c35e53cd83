#include "ui/learn/kernel/warp_views.h"

#include "ui/theme/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <bit>
#include <map>
#include <set>

namespace millrace {
namespace {

constexpr int lanes = 32;
constexpr int sectorBytes = 32;
constexpr int bankBytes = 4;
constexpr int cellHeight = 16;
constexpr int labelWidth = 60;
constexpr int memoryTop = 52;

bool has(uint32_t mask, int lane) {
    return (mask >> lane & 1) != 0;
}

double activeShare(const sim::WarpTrace& trace) {
    double used = 0;
    double offered = 0;
    for (const sim::WarpStep& step : trace.steps) {
        used += static_cast<double>(step.instructions) * std::popcount(step.lanes);
        offered += static_cast<double>(step.instructions) * lanes;
    }
    return offered > 0 ? used / offered : 0;
}

} // namespace

WarpGrid::WarpGrid() {
    setObjectName("warpGrid");
    setAccessibleName(tr("Blocks and their warps"));
    setToolTip(tr("Each warp is filled as far as its lanes were active. Click one to step through it."));
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::PointingHandCursor);
}

void WarpGrid::showWarps(std::shared_ptr<const Inspection> inspection, int chosen) {
    inspection_ = std::move(inspection);
    chosen_ = chosen;
    setFixedHeight(static_cast<int>(inspection_->launch.warps.size()) / inspection_->warpsOfBlock() *
                   (cellHeight + 2));
    update();
}

QRectF WarpGrid::placeOf(int warp) const {
    const int perBlock = inspection_->warpsOfBlock();
    const int block = warp / perBlock;
    const double pitch = static_cast<double>(width() - labelWidth) / perBlock;
    return {labelWidth + warp % perBlock * pitch + 1, block * (cellHeight + 2.0) + 1, pitch - 2, cellHeight};
}

void WarpGrid::paintEvent(QPaintEvent* /*event*/) {
    const Colors& colors = Theme::colors();
    QPainter painter(this);
    painter.setFont(Theme::font(TextStyle::Small));
    for (int warp = 0; inspection_ && warp < std::ssize(inspection_->launch.warps); ++warp) {
        const QRectF place = placeOf(warp);
        painter.fillRect(place, colors.hover);
        painter.fillRect(
            QRectF(place.topLeft(),
                   QSizeF(place.width() * activeShare(inspection_->launch.warps[warp]), place.height())),
            withAlpha(colors.success, 0.4F));
        painter.setPen(colors.muted);
        if (warp % inspection_->warpsOfBlock() == 0)
            painter.drawText(QRectF(0, place.top(), labelWidth, place.height()), Qt::AlignVCenter,
                             tr("block %1").arg(warp / inspection_->warpsOfBlock()));
        painter.setPen(colors.text);
        if (place.width() > labelWidth)
            painter.drawText(place, Qt::AlignCenter, tr("warp %1").arg(warp % inspection_->warpsOfBlock()));
        painter.setPen(QPen(colors.accent, 2));
        if (warp == chosen_)
            painter.drawRect(place);
    }
}

void WarpGrid::mousePressEvent(QMouseEvent* event) {
    for (int warp = 0; inspection_ && warp < std::ssize(inspection_->launch.warps); ++warp)
        if (placeOf(warp).contains(event->position()))
            Q_EMIT warpChosen(warp);
}

void WarpGrid::keyPressEvent(QKeyEvent* event) {
    const int next = chosen_ + (event->key() == Qt::Key_Right ? 1 : event->key() == Qt::Key_Left ? -1 : 0);
    if (inspection_ && next != chosen_ && next >= 0 && next < std::ssize(inspection_->launch.warps))
        Q_EMIT warpChosen(next);
    else
        event->ignore();
}

LaneView::LaneView() {
    setObjectName("laneView");
    setAccessibleName(tr("The warp's lanes"));
    setFixedHeight(memoryTop + cellHeight + 1);
    setMouseTracking(true);
}

void LaneView::showStep(const sim::WarpStep& step) {
    step_ = step;
    update();
}

QRectF LaneView::cell(int index, int count, double top) const {
    const double pitch = static_cast<double>(width()) / count;
    return {index * pitch + 0.5, top, pitch - 1, cellHeight};
}

void LaneView::mouseMoveEvent(QMouseEvent* event) {
    Q_EMIT lanePointedAt(std::clamp(int(event->position().x() * lanes / width()), 0, lanes - 1));
}

void LaneView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(Theme::font(TextStyle::Small));
    for (int lane = 0; lane < lanes; ++lane)
        painter.fillRect(cell(lane, lanes, 0),
                         has(step_.lanes, lane) ? Theme::colors().success : Theme::colors().hover);
    if (step_.touch == sim::WarpStep::Touch::Global)
        paintSectors(painter);
    else if (step_.touch == sim::WarpStep::Touch::Shared)
        paintBanks(painter);
}

void LaneView::joinLane(QPainter& painter, int lane, QPointF end) const {
    painter.setPen(withAlpha(Theme::colors().muted, 0.7F));
    painter.drawLine(QPointF(cell(lane, lanes, 0).center().x(), cellHeight), end);
}

/// Only those that are touched, in order, each with the bytes of it that are used.
void LaneView::paintSectors(QPainter& painter) const {
    const auto sectorOf = [this](int lane) {
        return step_.places.at(lane) >> std::countr_zero(unsigned{sectorBytes});
    };
    std::set<int64_t> sectors;
    for (int lane = 0; lane < lanes; ++lane)
        if (has(step_.touching, lane))
            sectors.insert(sectorOf(lane));
    const auto count = static_cast<int>(sectors.size());
    for (int index = 0; index < count; ++index)
        painter.fillRect(cell(index, std::max(count, 4), memoryTop).adjusted(1, 0, -1, 0),
                         withAlpha(Theme::colors().accent, 0.25F));
    for (int lane = 0; lane < lanes; ++lane) {
        if (!has(step_.touching, lane))
            continue;
        const QRectF sector = cell(int(std::distance(sectors.begin(), sectors.find(sectorOf(lane)))),
                                   std::max(count, 4), memoryTop)
                                  .adjusted(1, 0, -1, 0);
        const double byteWidth = sector.width() / sectorBytes;
        const QRectF used(sector.left() +
                              static_cast<double>(step_.places.at(lane) & (sectorBytes - 1)) * byteWidth,
                          memoryTop, step_.bytes * byteWidth, cellHeight);
        painter.fillRect(used, Theme::colors().accent);
        joinLane(painter, lane, {used.center().x(), memoryTop});
    }
}

/// Each with the number of different words that are wanted of it, where that is more than one.
void LaneView::paintBanks(QPainter& painter) const {
    const Colors& colors = Theme::colors();
    std::map<int, std::set<int64_t>> words;
    for (int lane = 0; lane < lanes; ++lane) {
        if (!has(step_.touching, lane))
            continue;
        const int64_t word = step_.places.at(lane) / bankBytes;
        words[int(word % lanes)].insert(word);
        joinLane(painter, lane, {cell(int(word % lanes), lanes, 0).center().x(), memoryTop});
    }
    painter.setPen(colors.onAccent);
    for (int bank = 0; bank < lanes; ++bank) {
        // Wide accesses are served a part of the warp at a time, so two words in a bank need not conflict.
        const bool conflict = words[bank].size() > 1 && step_.counts.bankConflicts > 0;
        painter.fillRect(cell(bank, lanes, memoryTop), words[bank].empty() ? colors.hover
                                                       : conflict          ? colors.warning
                                                                           : colors.accent);
        if (conflict)
            painter.drawText(cell(bank, lanes, memoryTop), Qt::AlignCenter,
                             QString::number(words[bank].size()));
    }
}

} // namespace millrace
