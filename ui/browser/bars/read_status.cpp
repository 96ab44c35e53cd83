#include "ui/browser/bars/read_status.h"

#include "ui/browser/browsing.h"
#include "ui/browser/controls.h"
#include "ui/browser/preview.h"
#include "ui/panels/figures.h"
#include "ui/panels/labels.h"

#include <QBoxLayout>
#include <QPushButton>

namespace millrace {
namespace {

std::pair<QString, QColor Colors::*> stateOf(const BrowseSnapshot& now, bool paused) {
    if (now.narrowing)
        return {ReadStatus::tr("Searching"), &Colors::accent};
    switch (now.state) {
    case BrowseSnapshot::Opening: return {ReadStatus::tr("Connecting"), &Colors::accent};
    case BrowseSnapshot::Reading: return {ReadStatus::tr("Reading"), &Colors::accent};
    case BrowseSnapshot::Finished: return {ReadStatus::tr("Done"), &Colors::text};
    case BrowseSnapshot::Cancelled: return {ReadStatus::tr("Cancelled"), &Colors::warning};
    case BrowseSnapshot::Failed: return {ReadStatus::tr("Stopped"), &Colors::error};
    case BrowseSnapshot::Live: break;
    }
    return paused ? std::pair(ReadStatus::tr("Paused"), &Colors::warning)
                  : std::pair(ReadStatus::tr("Live"), &Colors::success);
}

QStringList factsOf(const Browsing& browsing, bool paused) {
    const BrowseSnapshot& now = *browsing.snapshot();
    const QString shown = exactCount(now.messages->size());
    QStringList facts;
    if (paused && now.state == BrowseSnapshot::Live)
        facts << ReadStatus::tr("%1 waiting").arg(exactCount(now.waiting));
    if (!browsing.narrowedBy().text.empty())
        facts << ReadStatus::tr("%1 matching of %2 held").arg(shown, exactCount(now.held));
    else
        facts << (browsing.request().query.text.empty() ? ReadStatus::tr("%1 held")
                                                        : ReadStatus::tr("%1 found"))
                     .arg(shown);
    if (!browsing.request().query.text.empty())
        facts << ReadStatus::tr("%1 searched (%2)")
                     .arg(exactCount(now.scanned), bytesText(static_cast<double>(now.scannedBytes)));
    if (now.dropped > 0)
        facts << ReadStatus::tr("%1 dropped to save memory").arg(exactCount(now.dropped));
    return facts;
}

} // namespace

ReadStatus::ReadStatus()
    : notice_(wrappingLabel("browseNotice", TextStyle::Small, "warning")),
      state_(new ElidedLabel(TextStyle::Strong)), facts_(new ElidedLabel(TextStyle::Small)),
      newer_(textButton("readNewer", tr("Read newer"), tr("Scrolling to the top does so too."), "link")),
      older_(textButton("readOlder", {}, tr("Scrolling to the end does so too."), "link")) {
    for (QPushButton* link : {newer_, older_})
        link->setFont(Theme::font(TextStyle::Small));
    state_->setObjectName("browseState");
    state_->setAccessibleName(tr("State"));
    QFont font = Theme::font(TextStyle::Small);
    font.setWeight(QFont::DemiBold);
    state_->setFont(font);
    facts_->setObjectName("browseFacts");
    facts_->setAccessibleName(tr("What has been read"));
    facts_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    notice_->setContentsMargins(spacing::medium, spacing::tiny, spacing::medium, 0);
    connect(newer_, &QPushButton::clicked, this, &ReadStatus::newerAsked);
    connect(older_, &QPushButton::clicked, this, &ReadStatus::olderAsked);

    QHBoxLayout* row = barRow();
    row->setContentsMargins(spacing::medium, 0, spacing::medium, 0);
    row->addStrut(spacing::row);
    row->addWidget(state_);
    row->addWidget(facts_, 1);
    QVBoxLayout* column = tightColumn(this);
    column->addWidget(notice_);
    column->addLayout(row);
    for (QPushButton* link : {newer_, older_}) {
        link->setCursor(Qt::PointingHandCursor);
        row->addWidget(link);
        link->hide();
    }
    notice_->hide();
}

void ReadStatus::tell(const QString& notice) {
    notice_->setText(notice);
    notice_->setToolTip({});
    notice_->setVisible(!notice.isEmpty());
}

void ReadStatus::showReading(const Browsing& browsing, bool paused) {
    const BrowseSnapshot opening;
    const BrowseSnapshot& now = browsing.snapshot() != nullptr ? *browsing.snapshot() : opening;
    if (const auto [state, color] = stateOf(now, paused); state != state_->text()) {
        state_->setText(state);
        state_->setColor(color);
        state_->updateGeometry();
    }
    QStringList facts = now.messages ? factsOf(browsing, paused) : QStringList();
    if (!aside_.isEmpty())
        facts << aside_;
    facts_->setText(facts.join(" · "));

    newer_->setVisible(now.hasNewer);
    older_->setVisible(now.hasOlder || now.readingOlder);
    older_->setText(now.readingOlder ? tr("Reading older…") : tr("Read older"));

    if (now.notices == notices_)
        return;
    notices_ = now.notices;
    QStringList all;
    for (const std::string& notice : notices_)
        all << QString::fromStdString(notice);
    tell(all.isEmpty() ? QString() : all.last());
    notice_->setToolTip(plainToolTip(all.join('\n')));
}

} // namespace millrace
