#include "ui/kafka/clusters/cluster_colors.h"

#include "ui/theme/icons.h"
#include "ui/theme/theme.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QToolButton>

namespace millrace {
namespace {

constexpr int lockRoom = spacing::icon + spacing::small;

struct Shade {
    std::string name;
    QString title;
    QColor color;
};

std::vector<Shade> shades() {
    const Colors& colors = Theme::colors();
    return {{"red", ColorPicker::tr("Red"), colors.error},
            {"amber", ColorPicker::tr("Amber"), colors.category(Category::View)},
            {"green", ColorPicker::tr("Green"), colors.category(Category::Shape)},
            {"blue", ColorPicker::tr("Blue"), colors.category(Category::Source)},
            {"violet", ColorPicker::tr("Violet"), colors.category(Category::Model)},
            {"grey", ColorPicker::tr("Grey"), colors.muted}};
}

} // namespace

QColor clusterColor(const std::string& name) {
    for (const Shade& shade : shades())
        if (shade.name == name)
            return shade.color;
    return Theme::colors().muted;
}

QIcon clusterSwatch(const std::string& color) {
    constexpr int scale = 4;
    QPixmap picture(spacing::icon * scale, spacing::icon * scale);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(scale, scale);
    painter.setPen(Qt::NoPen);
    painter.setBrush(clusterColor(color));
    painter.drawRoundedRect(2, 2, spacing::icon - 4, spacing::icon - 4, radius::small, radius::small);
    painter.end();
    QIcon swatch(picture);
    swatch.addPixmap(picture, QIcon::Selected);
    return swatch;
}

ColorPicker::ColorPicker(std::string color) : color_(std::move(color)) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(0);
    for (const Shade& shade : shades()) {
        auto* button = new QToolButton;
        button->setObjectName(QString::fromStdString("color:" + shade.name));
        button->setAccessibleName(shade.title);
        button->setToolTip(tr("%1: the toolbar's colour while this cluster is chosen").arg(shade.title));
        button->setIcon(clusterSwatch(shade.name));
        button->setCheckable(true);
        button->setAutoExclusive(true);
        button->setChecked(shade.name == color_);
        setRole(button, "swatch");
        connect(button, &QToolButton::clicked, this, [this, name = shade.name] {
            color_ = name;
            Q_EMIT picked();
        });
        row->addWidget(button);
    }
}

QSize LockDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    QStyleOptionViewItem unbounded = option;
    unbounded.rect = {};
    return (QStyledItemDelegate::sizeHint(unbounded, index) + QSize(lockRoom, 0))
        .expandedTo({0, spacing::row});
}

void LockDelegate::initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const {
    QStyledItemDelegate::initStyleOption(option, index);
    const int room = option->rect.width() - 2 * lockRoom - spacing::small;
    if (room > 0 && index.data(lockedRole).toBool())
        option->text = option->fontMetrics.elidedText(option->text, Qt::ElideRight, room);
}

void LockDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
    QStyledItemDelegate::paint(painter, option, index);
    constexpr int side = spacing::icon - 2;
    const QRect place(option.rect.right() - side - spacing::tiny, option.rect.center().y() - side / 2, side,
                      side);
    if (index.data(lockedRole).toBool())
        icon("cluster-locked").paint(painter, place);
}

} // namespace millrace
