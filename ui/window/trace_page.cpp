#include "ui/window/trace_page.h"

#include "pipeline/browse/list/sorted_messages.h"
#include "ui/browser/controls.h"
#include "ui/browser/message_view.h"
#include "ui/browser/preview.h"
#include "ui/browser/table/message_table.h"
#include "ui/panels/placeholder.h"
#include "ui/window/workbench.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace millrace {
namespace {

/// Empties `traced` of its messages.
std::shared_ptr<const MessageList> listOf(Traced& traced) {
    std::vector<browse::Entry> entries;
    entries.reserve(traced.messages.size());
    for (MessageRef& message : std::exchange(traced.messages, {}))
        entries.push_back(browse::entryOf(std::move(message)));
    return std::make_shared<const browse::SortedMessages>(browse::SortedMessages().with(std::move(entries)));
}

Traced await(std::future<Traced>& future, const std::stop_token& stop) {
    using namespace std::chrono_literals;
    while (future.wait_for(20ms) != std::future_status::ready)
        if (stop.stop_requested())
            return {};
    try {
        return future.get();
    } catch (const std::future_error&) {
        throw std::runtime_error(TracePage::tr("The run ended before the search was done.").toStdString());
    }
}

} // namespace

TracePage::TracePage(Workbench* workbench)
    : workbench_(workbench), heading_(wrappingLabel("traceHeading", TextStyle::Strong)),
      condition_(wrappingLabel("traceCondition", TextStyle::SmallCode, "muted")),
      shortfall_(wrappingLabel("traceShortfall", TextStyle::Small, "warning")),
      readAgain_(textButton("traceReadAgain", tr("Read again"),
                            tr("Restart the run from where it began. To keep more of it, choose a larger "
                               "history first."))),
      filter_(textButton("traceFilter", tr("Make a Filter"), tr("Put this condition before the view"))),
      export_(textButton("traceExport", tr("Export…"), tr("Save these as JSON lines, CSV or Parquet"))),
      view_(new MessageView(MessageView::Given, workbench->link(), workbench->navigator(), {})) {
    setObjectName("tracePage");
    auto* texts = new QVBoxLayout;
    texts->setSpacing(2);
    for (QLabel* label : {heading_, condition_, shortfall_})
        texts->addWidget(label);
    QHBoxLayout* row = barRow();
    row->addLayout(texts, 1);
    for (QPushButton* button : {readAgain_, filter_, export_})
        row->addWidget(button, 0, Qt::AlignTop);
    QVBoxLayout* column = tightColumn(this);
    column->addSpacing(spacing::tiny);
    column->addLayout(row);
    column->addWidget(view_, 1);

    connect(readAgain_, &QPushButton::clicked, this, &TracePage::readAgainRequested);
    connect(filter_, &QPushButton::clicked, this, &TracePage::makeFilter);
    connect(export_, &QPushButton::clicked, this, [this] { view_->askToExport("messages"); });
    connect(workbench->document(), &Document::replaced, filter_, &QWidget::hide);
    connect(workbench->document(), &Document::replaced, readAgain_, &QWidget::hide);
}

void TracePage::trace(const QString& title, const TraceRequest& request) {
    title_ = title;
    request_ = request;
    heading_->setText(tr("Messages behind %1").arg(title));
    condition_->setText(QString::fromStdString(request.condition).left(1'000));
    shortfall_->hide();
    readAgain_->hide();
    filter_->show();
    view_->showList(nullptr, false);
    view_->placeholder()->explain(tr("Searching history…"));

    std::stop_source abandon;
    request_.stop = abandon.get_token();
    auto future = std::make_shared<std::future<Traced>>(workbench_->trace(request_));
    search_.start(
        [this, future, abandon](const std::stop_token& stop) -> Errand::Finish {
            const std::stop_callback passOn(stop, [source = abandon]() mutable { source.request_stop(); });
            Traced traced = await(*future, stop);
            auto list = listOf(traced);
            return [this, list, traced] {
                const StageSpec* source = workbench_->document()->pipeline().find(traced.source);
                view_->showList(list, source != nullptr && workbench_->readFromToolbar(*source));
                if (list->size() == 1)
                    view_->table()->choose({list->at(0)});
                showTraced(traced, list->size());
            };
        },
        [this](const QString& cause) { view_->placeholder()->explain(cause, {}, "error"); });
    poll();
}

void TracePage::showTraced(const Traced& traced, int64_t found) {
    heading_->setText(found == 1 ? tr("1 message behind %1").arg(title_)
                                 : tr("%1 messages behind %2").arg(exactCount(found), title_));
    const bool fallsShort = traced.searched < request_.coverage.messages;
    shortfall_->setText(tr("History holds only the last %1 of the %2 messages that the view covers.")
                            .arg(exactCount(traced.searched), exactCount(request_.coverage.messages)));
    shortfall_->setVisible(fallsShort);
    readAgain_->setVisible(fallsShort && workbench_->captureName().isEmpty());
    if (found == 0)
        view_->placeholder()->explain(fallsShort ? tr("History no longer holds any of them.")
                                                 : tr("No message is behind this part of the view."));
}

void TracePage::makeFilter() {
    workbench_->document()->insertStage(
        {.id = "filter", .type = "filter", .params = {{"where", request_.condition}}}, {request_.view});
}

void TracePage::poll() {
    view_->poll();
    export_->setEnabled(!view_->isEmpty());
    filter_->setEnabled(workbench_->document()->pipeline().find(request_.view) != nullptr);
}

} // namespace millrace
