#include "ui/kafka/writing/header_list.h"

#include "pipeline/formats/readable_text.h"
#include "ui/panels/labels.h"
#include "ui/theme/icons.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QTimer>
#include <QToolButton>
#include <QVBoxLayout>

#include <algorithm>

namespace millrace {
namespace {

constexpr size_t mostListed = 100;
constexpr int rowsInView = 4;

} // namespace

HeaderList::HeaderList(const std::vector<RawBatch::Header>& headers)
    : scroll_(new QScrollArea), list_(new QVBoxLayout(new QWidget)) {
    list_->setContentsMargins({});
    list_->setSpacing(spacing::tiny);
    scroll_->setWidget(list_->parentWidget());
    scroll_->setWidgetResizable(true);
    scroll_->setFocusPolicy(Qt::NoFocus);
    scroll_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll_->widget()->setAutoFillBackground(false);
    scroll_->viewport()->setAutoFillBackground(false);

    auto* add = new QPushButton(tr("Add a header"));
    add_ = add;
    add->setObjectName("addHeader");
    add->setAutoDefault(false);
    setRole(add, "link");
    connect(add, &QPushButton::clicked, this, [this] {
        addRow(std::nullopt, "");
        QWidget* name = rows_.back().name;
        name->setFocus();
        // The row has its place only once the layout has run.
        QTimer::singleShot(0, name, [this, name] { scroll_->ensureWidgetVisible(name); });
        Q_EMIT edited();
    });

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(spacing::tiny);
    column->addWidget(scroll_);
    for (const RawBatch::Header& header : headers) {
        if (rows_.size() < mostListed)
            addRow(header.name, header.value);
        else
            unlisted_.emplace_back(header.name, header.value);
    }
    if (!unlisted_.empty())
        column->addWidget(
            textLabel(tr("%1 more are sent as they are.").arg(unlisted_.size()), TextStyle::Small, "muted"));
    column->addWidget(add, 0, Qt::AlignLeft);
    fit();
}

void HeaderList::addRow(std::optional<std::string_view> name, std::optional<std::string_view> value) {
    const Row row{new QWidget, new QLineEdit(QString::fromStdString(readableText(name.value_or("")))),
                  new PartEditor("headerValue", tr("Header value"), true, value),
                  std::optional<std::string>(name)};
    row.name->setObjectName("headerName");
    row.name->setAccessibleName(tr("Header name"));
    row.name->setPlaceholderText(tr("name"));
    row.name->setFont(Theme::font(TextStyle::Code));
    row.name->setFixedHeight(row.value->sizeHint().height());
    row.name->setCursorPosition(0);
    auto* remove = new QToolButton;
    remove->setObjectName("removeHeader");
    remove->setIcon(icon("close"));
    remove->setToolTip(tr("Remove this header"));
    remove->setAccessibleName(remove->toolTip());

    const auto place = [this, widget = row.widget] { return std::ranges::find(rows_, widget, &Row::widget); };
    connect(row.name, &QLineEdit::textEdited, this, [this, place] {
        place()->original.reset();
        Q_EMIT edited();
    });
    connect(row.value, &PartEditor::edited, this, &HeaderList::edited);
    connect(row.value, &PartEditor::refused, this, &HeaderList::refused);
    connect(remove, &QToolButton::clicked, this, [this, place] {
        add_->setFocus();
        place()->widget->hide();
        place()->widget->deleteLater();
        rows_.erase(place());
        fit();
        Q_EMIT edited();
    });

    auto* line = new QHBoxLayout(row.widget);
    line->setContentsMargins({});
    line->setSpacing(spacing::small);
    line->addWidget(row.name, 2);
    line->addWidget(row.value, 4);
    line->addWidget(remove);
    list_->addWidget(row.widget);
    rows_.push_back(row);
    fit();
}

void HeaderList::fit() {
    scroll_->setVisible(!rows_.empty());
    if (!rows_.empty())
        scroll_->setFixedHeight(std::min<int>(rows_.size(), rowsInView) *
                                    (rows_[0].widget->sizeHint().height() + list_->spacing()) -
                                list_->spacing());
}

QString HeaderList::collect(std::vector<Header>& headers) const {
    for (const Row& row : rows_) {
        const TypedBytes value = row.value->content();
        const bool nameless = !row.original && row.name->text().isEmpty();
        if (nameless && value.bytes == "")
            continue;
        if (nameless) {
            row.name->setFocus();
            return tr("A header needs a name.");
        }
        if (!value.problem.isEmpty()) {
            row.value->complain();
            return tr("Header %1: %2").arg(row.name->text(), value.problem);
        }
        headers.emplace_back(row.original.value_or(row.name->text().toStdString()), value.bytes);
    }
    headers.insert(headers.end(), unlisted_.begin(), unlisted_.end());
    return {};
}

} // namespace millrace
