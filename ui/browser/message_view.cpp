#include "ui/browser/message_view.h"

#include "pipeline/formats/reading/reading_text.h"
#include "ui/browser/bars/export_bar.h"
#include "ui/browser/bars/read_status.h"
#include "ui/browser/controls.h"
#include "ui/browser/detail/copying.h"
#include "ui/browser/detail/detail_pane.h"
#include "ui/browser/detail/message_tree.h"
#include "ui/browser/preview.h"
#include "ui/browser/table/column_header.h"
#include "ui/browser/table/message_model.h"
#include "ui/browser/table/message_table.h"
#include "ui/kafka/background.h"
#include "ui/kafka/cluster_link.h"
#include "ui/kafka/writing/writing.h"
#include "ui/pages/navigator.h"
#include "ui/panels/failure_bar.h"
#include "ui/panels/placeholder.h"
#include "ui/theme/icons.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QScrollBar>
#include <QSplitter>

namespace millrace {
namespace {

constexpr int64_t messagesAtATime = 1'000;

class OldestFirst : public MessageList {
public:
    explicit OldestFirst(std::shared_ptr<const MessageList> list) : list_(std::move(list)) {}

    int64_t size() const override { return list_->size(); }
    MessageRef at(int64_t row) const override { return list_->at(size() - 1 - row); }
    std::optional<int64_t> rowOf(const MessageRef& message) const override {
        const std::optional<int64_t> row = list_->rowOf(message);
        return row ? std::optional(size() - 1 - *row) : std::nullopt;
    }

private:
    std::shared_ptr<const MessageList> list_;
};

std::vector<MessageColumn> columnsOf(MessageView::Manner manner) {
    using C = MessageColumn;
    if (manner == MessageView::Timeline)
        return {{C::Time},      {C::Gap},    {C::Topic}, {C::Match},
                {C::Partition}, {C::Offset}, {C::Key},   {C::Value}};
    return {{C::Partition}, {C::Offset}, {C::Time}, {C::Key}, {C::Format}, {C::Size}, {C::Value}};
}

BrowserOptions withConnect(BrowserOptions options, std::function<Connection()> connect) {
    options.connect = std::move(connect);
    return options;
}

} // namespace

MessageView::MessageView(Manner manner, ClusterLink* link, Navigator* navigator, BrowserOptions options)
    : manner_(manner), link_(link), navigator_(navigator),
      connect_([resolve = link->connector()] { return resolve({}, {}); }),
      browsing_(withConnect(std::move(options), connect_)), failure_(new FailureBar),
      table_(new MessageTable(columnsOf(manner))),
      newer_(textButton("showNewer", {}, tr("Go to the top, and follow the topic again"), "link")),
      detail_(new DetailPane(manner == OneTopic)), export_(new ExportBar), status_(new ReadStatus) {
    newer_->setFont(Theme::font(TextStyle::Small));
    auto* rows = new QWidget;
    auto* beside = new QHBoxLayout(rows);
    beside->setContentsMargins({});
    beside->setSpacing(0);
    beside->addWidget(table_, 1);
    beside->addWidget(table_->rowBar());
    placeholder_ = new Placeholder(rows);
    newer_->setParent(table_);
    newer_->setIcon(icon("newest", &Colors::accent));
    newer_->setCursor(Qt::PointingHandCursor);
    newer_->hide();

    auto* splitter = new QSplitter(manner == Timeline ? Qt::Vertical : Qt::Horizontal);
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(placeholder_);
    splitter->addWidget(detail_);
    splitter->setSizes(manner == Timeline ? QList<int>{4'000, 6'000} : QList<int>{6'000, 4'000});
    detail_->hide();
    QVBoxLayout* column = tightColumn(this);
    column->addWidget(failure_);
    column->addWidget(splitter, 1);
    column->addWidget(export_);
    column->addWidget(status_);
    if (manner == Given)
        status_->hide();

    connect(failure_, &FailureBar::offerTaken, this, [this] {
        link_->retry();
        read(BrowseRequest(browsing_.request()));
    });
    connect(newer_, &QPushButton::clicked, table_, &MessageTable::release);
    connect(table_, &MessageTable::chosenChanged, this, &MessageView::showChosen);
    connect(table_, &MessageTable::menuAsked, this, &MessageView::showMenu);
    connect(table_, &MessageTable::copyAsked, this, [this] {
        if (!table_->chosen().empty())
            copyPart(table_->chosen().back(), false);
    });
    connect(table_, &MessageTable::nearedBottom, this, [this] { readMore(manner_ == OneTopic); });
    connect(table_, &MessageTable::nearedTop, this, [this] { readMore(false); });
    connect(status_, &ReadStatus::olderAsked, this, [this] { readMore(true); });
    connect(status_, &ReadStatus::newerAsked, this, [this] { readMore(false); });
    connect(detail_, &DetailPane::closeAsked, this, [this] { table_->choose({}); });
    connect(detail_, &DetailPane::menuAsked, this, &MessageView::showMenu);
    connect(detail_->tree(), &MessageTree::columnAsked, table_->columnHeader(), &ColumnHeader::addField);
    connect(detail_->tree(), &MessageTree::filterAsked, this, &MessageView::filterAsked);
    connect(detail_->tree(), &MessageTree::findAsked, this,
            [this](const QString& value, const MessageRef& seenIn) {
                Q_EMIT navigator_->findValue(value, QString::fromStdString(seenIn.batch->topic),
                                             seenIn.record().time);
            });
}

void MessageView::read(const BrowseRequest& request) {
    // In this order, so that the browser's thread is the one to free the old messages.
    taken_.reset();
    table_->replace(nullptr);
    browsing_.read(request);
    // After a jump, newer messages come because the user is scrolling towards them.
    table_->setFollowsTop(!request.most);
    table_->rows()->setSought(request.query.text);
    failureShown_.clear();
    failure_->hide();
    status_->tell({});
    status_->showReading(browsing_, paused_);
}

void MessageView::showList(std::shared_ptr<const MessageList> list, bool onCluster) {
    onCluster_ = onCluster;
    table_->replace(list);
    releaseInBackground(std::const_pointer_cast<MessageList>(std::exchange(taken_, std::move(list))));
    if (!isEmpty())
        placeholder_->showContent();
}

void MessageView::setPaused(bool paused) {
    paused_ = paused;
    browsing_.browser().setPaused(paused);
}

void MessageView::readMore(bool older) {
    const BrowseSnapshot* now = browsing_.snapshot();
    if (isUnderWay(now))
        return;
    if (older && now->hasOlder)
        browsing_.browser().readOlder(messagesAtATime);
    else if (!older && now->hasNewer)
        browsing_.browser().readNewer(messagesAtATime);
}

void MessageView::poll() {
    export_->poll();
    if (const Browsing::News news = browsing_.poll(); news != Browsing::Nothing)
        showNews(news);
    if (!browsing_.request().topics.empty())
        status_->showReading(browsing_, paused_);
    showNewer();
}

void MessageView::showNews(Browsing::News news) {
    const BrowseSnapshot& now = *browsing_.snapshot();
    if (std::exchange(taken_, now.messages) != now.messages || news == Browsing::Another) {
        const std::shared_ptr<const MessageList> list =
            manner_ == Timeline ? std::make_shared<OldestFirst>(taken_) : taken_;
        if (news == Browsing::Another)
            table_->replace(list);
        else
            table_->follow(list);
    }
    if (!isEmpty())
        placeholder_->showContent();
    if (std::exchange(failureShown_, now.failure) != now.failure && !now.failure.empty()) {
        failure_->report(QString::fromStdString(now.failure));
        failure_->offer(now.topicGone ? tr("Restart") : tr("Try again"));
    }
}

void MessageView::showNewer() {
    const bool live = browsing_.snapshot() != nullptr && browsing_.snapshot()->state == BrowseSnapshot::Live;
    const int64_t above = live ? table_->rowsAbove() : 0;
    newer_->setVisible(above > 0);
    if (above == 0)
        return;
    newer_->setText(tr("%1 newer").arg(exactCount(above)));
    const int width = newer_->sizeHint().width() + spacing::small;
    newer_->setGeometry(table_->width() - width, 0, width, table_->horizontalHeader()->height());
}

bool MessageView::isEmpty() const {
    return !table_->list() || table_->list()->size() == 0;
}

std::optional<double> MessageView::progress() const {
    const BrowseSnapshot* now = browsing_.snapshot();
    if (browsing_.request().topics.empty() || !isUnderWay(now))
        return std::nullopt;
    return now != nullptr ? now->progress.value_or(0) : 0;
}

void MessageView::askToExport(const QString& stem) {
    if (!isEmpty())
        export_->ask(manner_ == Timeline ? taken_ : table_->list(), stem);
}

void MessageView::showChosen() {
    detail_->showMessages(table_->chosen());
    detail_->setVisible(!table_->chosen().empty());
}

void MessageView::copyPart(const MessageRef& message, bool key) {
    copyText(copying_, message, [message, key] {
        MessageReader reader;
        const RawBatch& batch = *message.batch;
        return key ? readingText(reader.readKey(batch, message.row), batch.key(message.row).value_or(""))
                   : readingText(reader.readValue(batch, message.row), batch.value(message.row));
    });
}

void MessageView::showMenu(const QPoint& globalPosition) {
    const MessageRef message = table_->chosen().back();
    const QString topic = QString::fromStdString(message.batch->topic);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Copy &value"), this, [this, message] { copyPart(message, false); })
        ->setEnabled(!message.record().tombstone);
    menu->addAction(tr("Copy &key"), this, [this, message] { copyPart(message, true); })
        ->setEnabled(message.record().keyBytes >= 0);
    menu->addSeparator();
    const std::optional<int64_t> row = table_->list()->rowOf(message);
    const int64_t before = row.value_or(0) + (manner_ == Timeline ? -1 : 1);
    if (row && before >= 0 && before < table_->list()->size())
        menu->addAction(
            tr("&Compare with the previous (or Ctrl+click any)"), this,
            [this, message, previous = table_->list()->at(before)] { table_->choose({previous, message}); });
    menu->addAction(tr("Show among its &neighbours"), this,
                    [this, message, topic] {
                        Q_EMIT navigator_->openMessage(topic, message.record().partition,
                                                       message.record().offset);
                    })
        ->setEnabled(onCluster_);
    menu->addAction(tr("&Re-send with edits…"), this,
                    [this, message, topic] { askToWriteMessage(this, link_, topic, message); })
        ->setEnabled(onCluster_);
    menu->popup(globalPosition);
}

} // namespace millrace
