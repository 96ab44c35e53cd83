#include "ui/panels/records_panel.h"

#include "kernels/rows/event_time.h"
#include "pipeline/images/picture.h"
#include "pipeline/text/text.h"
#include "ui/alerts/alert_list.h"
#include "ui/fields/fields_panel.h"
#include "ui/panels/figures.h"
#include "ui/panels/labels.h"
#include "ui/panels/placeholder.h"
#include "ui/panels/problems_panel.h"
#include "ui/panels/text_table.h"

#include <QDateTime>
#include <QTabBar>

namespace millrace {
namespace {

constexpr int fieldsTab = 1;
constexpr int problemsTab = 2;
constexpr int noticesTab = 3;
constexpr int alertsTab = 4;

template <class Record>
TextRows newestFirst(std::vector<TextRows::Column> columns,
                     const std::shared_ptr<const std::vector<Record>>& records,
                     QString (*cell)(const Record&, int)) {
    const int count = records ? static_cast<int>(records->size()) : 0;
    return {std::move(columns), count,
            [=](int row, int column) { return cell((*records)[count - 1 - row], column); }};
}

QString recordTime(int64_t micros) {
    if (micros == noTime)
        return {};
    const QDateTime time = QDateTime::fromMSecsSinceEpoch(micros / 1000, Qt::UTC);
    const bool today = time.date() == QDateTime::currentDateTimeUtc().date();
    return time.toString(today ? "HH:mm:ss.zzz" : "yyyy-MM-dd HH:mm:ss.zzz");
}

QString messageCell(const MessagePreview& message, int column) {
    switch (column) {
    case 0: return QString::fromStdString(message.topic);
    case 1: return QString::number(message.partition);
    case 2: return QString::number(message.offset);
    case 3: return recordTime(message.time);
    case 4: return message.key.isNull() ? QString() : QString::fromStdString(formatValue(message.key));
    default: break;
    }
    const auto* kept = std::get_if<std::string>(&message.value.data);
    if (kept != nullptr && message.value.type == Type::Bytes && EncodedPicture::recognises(*kept))
        return RecordsPanel::tr("image, %1").arg(bytesText(static_cast<double>(message.size)));
    const bool cut = kept != nullptr && kept->size() < message.size;
    return QString::fromStdString(formatValue(message.value) + (cut ? "…" : ""));
}

QString noticeCell(const std::string& notice, int /*column*/) {
    return QString::fromStdString(notice);
}

} // namespace

RecordsPanel::RecordsPanel()
    : TabPanel("records"), fields_(new FieldsPanel(tr("Run the pipeline to see what its messages hold."))),
      problems_(new ProblemsPanel(
          tr("No problems. A message that cannot be decoded is listed here, and the run goes on."))) {
    tabs()->setAccessibleName(tr("Messages, fields, problems, notices and alerts"));
    addTable(messages_, "messageTable", tr("Messages"), tr("The latest messages show here during a run."));
    addPage(tr("Fields"), fields_, fields_->companion());
    addPage(tr("Problems"), problems_, problems_->companion());
    addTable(notices_, "noticeTable", tr("Notices"), tr("Nothing to report about this run."));
    addTable(alerts_, "alertTable", tr("Alerts"), tr("What an Alert stage raises is listed here."));

    connect(fields_, &FieldsPanel::messageChosen, this, &RecordsPanel::messageChosen);
    connect(messages_.table, &TextTable::activated, this, [this](const QModelIndex& index) {
        const auto cell = [&](int column) {
            return index.siblingAtColumn(column).data(Qt::EditRole).toString();
        };
        Q_EMIT messageChosen(cell(0), cell(1).toInt(), cell(2).toLongLong());
    });
}

void RecordsPanel::addTable(Page& page, const QString& name, const QString& title, const QString& whenEmpty) {
    page.table = new TextTable;
    page.table->setObjectName(name);
    page.table->setAccessibleName(title);
    page.placeholder = new Placeholder(page.table);
    page.noteLabel = new ElidedLabel(TextStyle::Small, &Colors::muted, Qt::AlignRight);
    page.noteLabel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    page.whenEmpty = whenEmpty;
    page.show({}, {});
    connect(page.table, &TextTable::heldChanged, this, [&page] { page.showNote(); });
    addPage(title, page.placeholder, page.noteLabel);
}

void RecordsPanel::Page::show(TextRows rows, const QString& newNote) {
    if (rows.count == 0)
        placeholder->explain(whenEmpty);
    else
        placeholder->showContent();
    table->setRows(std::move(rows));
    note = newNote;
    showNote();
}

void RecordsPanel::Page::showNote() const {
    noteLabel->setText(table->isHeld() ? TextTable::heldNote() : note);
}

void RecordsPanel::showNotices(const Snapshot& snapshot) {
    shownNotices_ = snapshot.notices;
    const auto notices = std::make_shared<const std::vector<std::string>>(shownNotices_);
    const bool more = snapshot.noticeCount > std::ssize(*notices);
    showCount(noticesTab, snapshot.noticeCount);
    notices_.show(newestFirst({{tr("notice")}}, notices, noticeCell),
                  more ? tr("the latest %1 of %2").arg(notices->size()).arg(countText(snapshot.noticeCount))
                       : QString());
}

void RecordsPanel::showAlerts() {
    int64_t raised = 0;
    int64_t cleared = 0;
    for (const auto& log : shownAlerts_) {
        raised += log->raised;
        cleared += log->cleared;
    }
    showCount(alertsTab, raised);
    TextRows rows = alertRows(shownAlerts_);
    QString note = raised > 0 ? tr("%1 active").arg(countText(raised - cleared)) : QString();
    if (raised > rows.count)
        note += tr(" · the latest %1").arg(rows.count);
    alerts_.show(std::move(rows), note);
}

void RecordsPanel::showFields() {
    tabs()->setCurrentIndex(fieldsTab);
}

// The value needs the room. A column that has been of use stays, so that a live table does not jitter.
void RecordsPanel::hideIdleColumns() {
    if (!shownMessages_ || shownMessages_->empty()) {
        firstTopic_.reset();
        return;
    }
    const bool afresh = !firstTopic_;
    const std::string topic = *(firstTopic_ = firstTopic_.value_or(shownMessages_->front().topic));
    const auto consider = [&](int column, auto tells) {
        if (afresh || messages_.table->isColumnHidden(column))
            messages_.table->setColumnHidden(column, std::ranges::none_of(*shownMessages_, tells));
    };
    consider(0, [&](const MessagePreview& message) { return message.topic != topic; });
    consider(3, [](const MessagePreview& message) { return message.time != noTime; });
    consider(4, [](const MessagePreview& message) { return !message.key.isNull(); });
}

void RecordsPanel::showSnapshot(const Snapshot& snapshot) {
    if (const AlertLogs logs = alertLogsOf(snapshot); std::exchange(shownAlerts_, logs) != logs)
        showAlerts();
    if (snapshot.latestMessages != shownMessages_) {
        shownMessages_ = snapshot.latestMessages;
        TextRows rows = newestFirst({{tr("topic")},
                                     {tr("partition")},
                                     {tr("offset")},
                                     {tr("time (UTC)")},
                                     {tr("key")},
                                     {tr("value")}},
                                    shownMessages_, messageCell);
        const QString total = countText(snapshot.messages);
        const QString note =
            snapshot.messages > rows.count ? tr("%1 recent of %2").arg(rows.count).arg(total) : "";
        messages_.show(std::move(rows), note);
        hideIdleColumns();
    }
    if (snapshot.problemGroups != shownProblems_) {
        shownProblems_ = snapshot.problemGroups;
        problems_->showGroups(shownProblems_ ? *shownProblems_ : std::vector<ProblemGroup>());
    }
    showCount(problemsTab, snapshot.problemCount);
    if (snapshot.notices != shownNotices_)
        showNotices(snapshot);
}

} // namespace millrace
