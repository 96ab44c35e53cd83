// A tile's menu, and dragging it by its title.
#include "ui/panels/labels.h"
#include "ui/plots/tiles/view_export.h"
#include "ui/plots/tiles/view_tile.h"

#include <QApplication>
#include <QFileDialog>
#include <QMenu>
#include <QMouseEvent>
#include <QPushButton>
#include <QToolButton>

namespace millrace {

void ViewTile::fillMenu() {
    qDeleteAll(menu_->findChildren<QMenu*>());
    menu_->clear();
    // The body may go while the menu is open.
    const auto onPlot = [this](const QString& text, const std::function<void(PlotControls&)>& act) {
        menu_->addAction(text, this, [this, act] {
            if (body_.plot != nullptr)
                act(*body_.plot);
        });
    };
    if (body_.plot != nullptr && body_.plot->canZoom()) {
        onPlot(tr("Zoom &in\tCtrl+wheel"), [](PlotControls& plot) { plot.zoomBy(2); });
        onPlot(tr("Zoom &out"), [](PlotControls& plot) { plot.zoomBy(0.5); });
        onPlot(tr("Pan &back\tShift+wheel"), [](PlotControls& plot) { plot.panBy(-0.5); });
        onPlot(tr("Pan &forward"), [](PlotControls& plot) { plot.panBy(0.5); });
        onPlot(tr("Show &all, and follow live"), [](PlotControls& plot) { plot.follow(); });
        menu_->addSeparator();
    }
    if (shown_ && body_.plot != nullptr) {
        QAction* log = menu_->addAction(tr("Lo&g scale"), this,
                                        [this](bool on) { Q_EMIT paramChosen("scale", on ? "log" : ""); });
        log->setCheckable(true);
        log->setChecked(shown_->style.log);
    }
    menu_->addAction(maximise_->toolTip(), this, &ViewTile::maximiseToggled);
    QMenu* move = menu_->addMenu(tr("&Move (or drag the title)"));
    for (const auto& entry : {std::pair(tr("&Left"), Qt::LeftEdge), std::pair(tr("&Right"), Qt::RightEdge),
                              std::pair(tr("&Up"), Qt::TopEdge), std::pair(tr("&Down"), Qt::BottomEdge)})
        move->addAction(entry.first, this, [this, side = entry.second] { Q_EMIT nudged(side); });
    menu_->addSeparator();
    for (const auto& entry : {std::pair(tr("Save as &PNG…"), "png"), std::pair(tr("Save as P&DF…"), "pdf"),
                              std::pair(tr("Save the data as &CSV…"), "csv"),
                              std::pair(tr("Save the data as Par&quet…"), "parquet")})
        menu_->addAction(entry.first, this, [this, suffix = entry.second] { askToExport(suffix); })
            ->setEnabled(shown_ != nullptr);
}

void ViewTile::askToExport(const QString& suffix) {
    auto* dialog = new QFileDialog(this, tr("Save the view"), {}, "*." + suffix);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffix);
    dialog->selectFile(title_->text().replace('/', ' ').left(80) + '.' + suffix);
    connect(dialog, &QFileDialog::fileSelected, this, &ViewTile::exportTo);
    dialog->open();
}

void ViewTile::exportTo(const QString& path) {
    if (!shown_) {
        Q_EMIT noticed(tr("The view is empty now, so nothing was saved."));
        return;
    }
    for (QWidget* control : std::initializer_list<QWidget*>{follow_, maximise_, more_})
        control->hide();
    try {
        exportView(*this, body_, *shown_, path);
        const auto* table = std::get_if<TableData>(&shown_->content);
        const bool isData = QStringList{"csv", "parquet"}.contains(QFileInfo(path).suffix().toLower());
        const QString name = QFileInfo(path).fileName();
        Q_EMIT noticed(table != nullptr && isData && table->rows.rows < table->totalRows
                           ? tr("Saved the %1 rows shown, of %2, as %3. A Write file stage saves all.")
                                 .arg(table->rows.rows)
                                 .arg(table->totalRows)
                                 .arg(name)
                           : tr("Saved %1.").arg(QDir::toNativeSeparators(path)));
    } catch (const std::runtime_error& error) {
        Q_EMIT failed(QString::fromUtf8(error.what()));
    }
    maximise_->show();
    more_->show();
    showZoom();
}

void ViewTile::contextMenuEvent(QContextMenuEvent* event) {
    menu_->popup(event->globalPos());
}

void ViewTile::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton)
        return;
    pressedAt_ = event->globalPosition().toPoint();
    Q_EMIT titleClicked();
}

void ViewTile::mouseMoveEvent(QMouseEvent* event) {
    const QPoint point = event->globalPosition().toPoint();
    dragging_ = dragging_ ||
                (pressedAt_ && (point - *pressedAt_).manhattanLength() >= QApplication::startDragDistance());
    if (dragging_)
        Q_EMIT dragged(point);
}

void ViewTile::mouseReleaseEvent(QMouseEvent* event) {
    pressedAt_.reset();
    if (std::exchange(dragging_, false))
        Q_EMIT dropped(event->globalPosition().toPoint());
}

void ViewTile::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    Q_EMIT maximiseToggled();
}

} // namespace millrace
