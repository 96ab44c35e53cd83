#include "ui/browser/search/topic_checklist.h"

#include "ui/browser/controls.h"
#include "ui/browser/preview.h"
#include "ui/panels/labels.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

namespace millrace {

TopicChecklist::TopicChecklist()
    : filter_(new QLineEdit), list_(new QListWidget), count_(new ElidedLabel(TextStyle::Small)) {
    filter_->setObjectName("findTopicFilter");
    filter_->setAccessibleName(tr("Part of a topic's name"));
    filter_->setPlaceholderText(tr("Filter topics"));
    filter_->setClearButtonEnabled(true);
    connect(filter_, &QLineEdit::textChanged, this, &TopicChecklist::filter);
    connect(filter_, &QLineEdit::returnPressed, this, [this] { checkShown(true); });

    list_->setObjectName("findTopics");
    list_->setAccessibleName(tr("Topics to search"));
    list_->setUniformItemSizes(true);
    list_->setTextElideMode(Qt::ElideMiddle);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setSelectionMode(QListWidget::NoSelection);
    connect(list_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
        if (item->checkState() == Qt::Checked)
            checked_.insert(item->text());
        else
            checked_.erase(item->text());
        announce();
    });
    // A click on the name counts too. One on the box has changed the state since the press.
    connect(list_, &QListWidget::itemPressed, this,
            [this](const QListWidgetItem* item) { pressedAs_ = item->checkState(); });
    connect(list_, &QListWidget::itemClicked, this, [this](QListWidgetItem* item) {
        item->setCheckState(pressedAs_ == Qt::Checked ? Qt::Unchecked : Qt::Checked);
    });

    count_->setObjectName("findTopicCount");
    count_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* row = new QHBoxLayout;
    row->addWidget(count_, 1);
    for (const bool on : {true, false}) {
        QPushButton* link =
            on ? textButton("findAllTopics", tr("All"), tr("Check every topic that is shown"), "link")
               : textButton("findNoTopics", tr("None"), tr("Uncheck every topic that is shown"), "link");
        link->setFont(Theme::font(TextStyle::Small));
        connect(link, &QPushButton::clicked, this, [this, on] { checkShown(on); });
        row->addWidget(link);
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::medium, spacing::tiny, spacing::small, 2);
    column->addWidget(filter_);
    column->addWidget(list_, 1);
    column->addLayout(row);
}

void TopicChecklist::setTopics(const QStringList& names) {
    if (std::exchange(names_, names) != names)
        fill();
}

void TopicChecklist::setChecked(const QStringList& names) {
    checked_ = {names.begin(), names.end()};
    fill();
}

QStringList TopicChecklist::checked() const {
    QStringList names;
    std::ranges::copy_if(names_, std::back_inserter(names),
                         [this](const QString& name) { return checked_.contains(name); });
    return names;
}

void TopicChecklist::fill() {
    list_->clear();
    for (const bool on : {true, false}) {
        for (const QString& name : std::as_const(names_)) {
            if (checked_.contains(name) != on)
                continue;
            auto* item = new QListWidgetItem(name);
            item->setCheckState(on ? Qt::Checked : Qt::Unchecked);
            item->setToolTip(plainToolTip(name));
            item->setSizeHint({1, spacing::row});
            list_->addItem(item);
        }
    }
    filter();
    announce();
}

void TopicChecklist::filter() {
    const QString part = filter_->text().trimmed();
    for (int row = 0; row < list_->count(); ++row)
        list_->setRowHidden(row, !list_->item(row)->text().contains(part, Qt::CaseInsensitive));
}

void TopicChecklist::checkShown(bool on) {
    for (int row = 0; row < list_->count(); ++row) {
        if (list_->isRowHidden(row))
            continue;
        if (on)
            checked_.insert(list_->item(row)->text());
        else
            checked_.erase(list_->item(row)->text());
    }
    fill();
}

void TopicChecklist::announce() {
    count_->setText(tr("%1 of %2 checked").arg(exactCount(checked().size()), exactCount(names_.size())));
    Q_EMIT checkedChanged();
}

} // namespace millrace
