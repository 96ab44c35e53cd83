#include "ui/browser/detail/detail_pane.h"

#include "pipeline/formats/schemas/message_schema.h"
#include "ui/browser/controls.h"
#include "ui/browser/detail/diff_view.h"
#include "ui/browser/detail/message_tree.h"
#include "ui/browser/detail/picture_view.h"
#include "ui/browser/detail/raw_view.h"
#include "ui/browser/preview.h"
#include "ui/browser/table/message_cells.h"
#include "ui/panels/figures.h"
#include "ui/panels/placeholder.h"

#include <QBoxLayout>
#include <QLabel>
#include <QTabBar>
#include <QToolButton>

namespace millrace {
namespace {

QTabBar* tabBar(const char* name, const QString& accessibleName, const QStringList& titles) {
    auto* tabs = new QTabBar;
    tabs->setObjectName(name);
    tabs->setAccessibleName(accessibleName);
    tabs->setExpanding(false);
    tabs->setUsesScrollButtons(false);
    for (const QString& title : titles)
        tabs->addTab(title);
    return tabs;
}

/// `avro, 134 B, shop.Order, schema 7`.
QString factsOf(const DecodedPart& part) {
    const Reading& reading = part.reading;
    if (!part.bytes)
        return DetailPane::tr("null");
    QStringList facts{reading.fault ? DetailPane::tr("undecodable")
                                    : QString::fromUtf8(encodingName(reading.encoding)),
                      bytesText(static_cast<double>(part.bytes->size()))};
    if (!reading.typeName.empty())
        facts << linePreview(reading.typeName);
    if (!reading.schemaId.empty())
        facts << DetailPane::tr("schema %1").arg(QString::fromStdString(reading.schemaId));
    if (reading.envelope != Envelope::None)
        facts << (reading.envelope == Envelope::Connect ? DetailPane::tr("unwrapped from Kafka Connect")
                                                        : DetailPane::tr("unwrapped from Debezium"));
    return facts.join(", ");
}

QString placeText(const MessageRef& message) {
    return DetailPane::tr("Partition %1, offset %2")
        .arg(message.record().partition)
        .arg(message.record().offset);
}

QString whenText(const MessageRef& message) {
    const int64_t time = message.record().time;
    return time == noTime ? DetailPane::tr("no time") : timeText(time, true) + " UTC";
}

bool isOlder(const MessageRef& a, const MessageRef& b) {
    const bool oneLog = a.batch->topic == b.batch->topic && a.record().partition == b.record().partition;
    return oneLog ? a.record().offset < b.record().offset : a.record().time < b.record().time;
}

} // namespace

DetailPane::DetailPane(bool canFilter)
    : title_(wrappingLabel("detailTitle", TextStyle::Strong)),
      facts_(wrappingLabel("detailFacts", TextStyle::Small, "muted")),
      fault_(wrappingLabel("detailFault", TextStyle::Body, "error")), picture_(new PictureView),
      tree_(new MessageTree(canFilter)),
      raw_{new RawView(RawView::Text), new RawView(RawView::Hex), new RawView(RawView::Schema)},
      partTabs_(tabBar("detailParts", tr("Value or key"), {tr("Value"), tr("Key")})), diff_(new DiffView),
      pages_(new QStackedWidget), placeholder_(new Placeholder(pages_)) {
    setObjectName("detailPane");
    pages_->addWidget(makeTabs());
    pages_->addWidget(diff_);

    QToolButton* more = iconButton("detailMenu", "more", tr("Copy or re-send this message"));
    connect(more, &QToolButton::clicked, this,
            [this, more] { Q_EMIT menuAsked(more->mapToGlobal(more->rect().bottomLeft())); });
    QToolButton* close = iconButton("closeDetail", "close", tr("Close (Esc)"));
    connect(close, &QToolButton::clicked, this, &DetailPane::closeAsked);

    auto* top = new QHBoxLayout;
    top->addWidget(title_, 1);
    top->addWidget(more);
    top->addWidget(close);
    auto* head = new QVBoxLayout;
    head->setContentsMargins(spacing::medium, spacing::tiny, spacing::small, spacing::tiny);
    head->setSpacing(2);
    head->addLayout(top);
    head->addWidget(facts_);
    head->addWidget(fault_);
    QVBoxLayout* column = tightColumn(this);
    column->addLayout(head);
    column->addWidget(placeholder_, 1);
}

QWidget* DetailPane::makeTabs() {
    QTabBar* tabs = tabBar("detailTabs", tr("Ways to see the message"),
                           {tr("Tree"), tr("Text"), tr("Hex"), tr("Schema")});
    auto* views = new QStackedWidget;
    views->addWidget(tree_);
    for (RawView* view : raw_)
        views->addWidget(view);
    connect(tabs, &QTabBar::currentChanged, this, [this, views](int tab) {
        views->setCurrentIndex(tab);
        partTabs_->setVisible(tab > 0);
    });
    connect(partTabs_, &QTabBar::currentChanged, this, &DetailPane::showPart);

    auto* row = new QHBoxLayout;
    row->setContentsMargins(spacing::medium, 0, 0, spacing::tiny);
    row->addWidget(tabs);
    row->addStretch();
    row->addWidget(partTabs_);
    partTabs_->hide();
    auto* page = new QWidget;
    QVBoxLayout* column = tightColumn(page);
    column->addWidget(picture_, 1);
    column->addLayout(row);
    column->addWidget(views, 1);
    QLabel* hint = wrappingLabel("detailHint", TextStyle::Small, "muted");
    hint->setText(tr("Right-click a field to find its value, make it a column and more."));
    hint->setContentsMargins(spacing::medium, spacing::tiny, spacing::small, 0);
    connect(tabs, &QTabBar::currentChanged, hint, [hint](int tab) { hint->setVisible(tab == 0); });
    column->addWidget(hint);
    return page;
}

void DetailPane::showMessages(std::vector<MessageRef> messages) {
    decoding_.cancel();
    showOne(nullptr);
    if (messages.empty())
        return;
    if (messages.size() == 1) {
        title_->setText(placeText(messages[0]));
        facts_->setText(QString::fromStdString(messages[0].batch->topic) + " · " + whenText(messages[0]));
    } else {
        if (isOlder(messages[1], messages[0]))
            std::swap(messages[0], messages[1]);
        title_->setText(tr("Two messages"));
        facts_->setText(tr("Older: %1 · %2\nNewer: %3 · %4")
                            .arg(placeText(messages[0]), whenText(messages[0]), placeText(messages[1]),
                                 whenText(messages[1])));
    }

    const Errand::Work decode = [this, messages](const std::stop_token&) -> Errand::Finish {
        MessageReader reader;
        auto first = std::make_shared<const DecodedMessage>(messages[0], reader);
        if (messages.size() == 1)
            return [this, first] { showOne(first); };
        return [this, diff = compareMessages(*first, DecodedMessage(messages[1], reader))] { showTwo(diff); };
    };
    if (std::ranges::none_of(messages, isLarge)) {
        decode({})();
        return;
    }
    placeholder_->explain(tr("Decoding…"));
    decoding_.start(decode, [this](const QString& cause) { placeholder_->explain(cause, {}, "error"); });
}

void DetailPane::showOne(std::shared_ptr<const DecodedMessage> message) {
    message_ = std::move(message);
    showPart();
    picture_->showMessage(message_);
    tree_->showMessage(message_);
    QStringList faults;
    if (message_) {
        facts_->setText(facts_->text() + '\n' +
                        tr("Value: %1 · Key: %2").arg(factsOf(message_->value), factsOf(message_->key)));
        if (const auto& fault = message_->key.reading.fault)
            faults << tr("The key: %1").arg(QString::fromStdString(fault->text()));
        if (const auto& fault = message_->value.reading.fault)
            faults << QString::fromStdString(fault->text());
    }
    fault_->setText(faults.join('\n'));
    fault_->setVisible(!faults.isEmpty());
    pages_->setCurrentIndex(0);
    placeholder_->showContent();
}

void DetailPane::showTwo(const MessageDiff& diff) {
    diff_->showDiff(diff);
    pages_->setCurrentWidget(diff_);
    const QString total = exactCount(diff.total);
    if (std::cmp_greater(diff.total, diff.differences.size()))
        title_->setText(
            tr("The first %1 of %2 differences").arg(exactCount(std::ssize(diff.differences)), total));
    else
        title_->setText(diff.total == 1 ? tr("1 difference") : tr("%1 differences").arg(total));
    if (diff.total == 0)
        placeholder_->explain(tr("Their keys, headers and values are the same."));
    else
        placeholder_->showContent();
}

void DetailPane::showPart() {
    const DecodedPart* part = !message_                        ? nullptr
                              : partTabs_->currentIndex() == 0 ? &message_->value
                                                               : &message_->key;
    for (RawView* view : raw_)
        view->showPart(part);
}

} // namespace millrace
