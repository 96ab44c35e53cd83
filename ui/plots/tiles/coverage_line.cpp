#include "ui/plots/tiles/coverage_line.h"

#include "ui/panels/figures.h"
#include "ui/panels/labels.h"
#include "ui/plots/axis_text.h"

#include <QDateTime>
#include <QHBoxLayout>
#include <QPushButton>

namespace millrace {

CoverageLine::CoverageLine()
    : text_(new ElidedLabel(TextStyle::Small)), readAgain_(new QPushButton(tr("Read again"))) {
    text_->setObjectName("coverage");
    readAgain_->setObjectName("readAgain");
    readAgain_->setFont(Theme::font(TextStyle::Small));
    readAgain_->setToolTip(tr("History no longer holds the earlier messages. This restarts the run from "
                              "where it began."));
    readAgain_->setCursor(Qt::PointingHandCursor);
    readAgain_->setFocusPolicy(Qt::TabFocus);
    readAgain_->hide();
    setRole(readAgain_, "link");
    connect(readAgain_, &QPushButton::clicked, this, &CoverageLine::readAgainClicked);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(spacing::medium, 0, spacing::medium, 0);
    row->addWidget(text_, 1);
    row->addWidget(readAgain_);
    setFixedHeight(readAgain_->sizeHint().height());
}

void CoverageLine::showCoverage(const Coverage& coverage, bool canReadAgain) {
    const bool fallsShort = coverage.skipped > 0 && coverage.messages > 0 && canReadAgain;
    text_->setText(coverageText(coverage, QDateTime::currentDateTime().toTimeSpec(viewTimeSpec()).date()));
    text_->setColor(fallsShort ? &Colors::warning : &Colors::muted);
    readAgain_->setVisible(fallsShort);
}

QString coverageText(const Coverage& coverage, QDate today) {
    if (coverage.messages == 0)
        return {};
    const QString all = countText(static_cast<double>(coverage.skipped + coverage.messages));
    QString text = coverage.skipped > 0     ? CoverageLine::tr("Last %1 of %2 messages")
                                                  .arg(countText(static_cast<double>(coverage.messages)), all)
                   : coverage.messages == 1 ? CoverageLine::tr("1 message")
                                            : CoverageLine::tr("%1 messages").arg(all);
    if (coverage.from == noTime)
        return text;
    const auto from = QDateTime::fromMSecsSinceEpoch(coverage.from / 1000, viewTimeSpec());
    const auto to = QDateTime::fromMSecsSinceEpoch(coverage.to / 1000, viewTimeSpec());
    const bool oneDay = from.date() == to.date();
    const auto spell = [](const QDateTime& time, bool withDay) {
        return time.toString(withDay ? "yyyy-MM-dd HH:mm:ss" : "HH:mm:ss");
    };
    return CoverageLine::tr("%1 · %2 to %3 %4")
        .arg(text, spell(from, !oneDay || from.date() != today), spell(to, !oneDay),
             to.timeZoneAbbreviation());
}

} // namespace millrace
