#include "ui/inspector/wire_panel.h"

#include "ui/inspector/notes.h"
#include "ui/inspector/output_tab.h"
#include "ui/panels/figures.h"
#include "ui/panels/labels.h"
#include "ui/panels/placeholder.h"
#include "ui/panels/text_table.h"
#include "ui/plots/legend.h"

#include <QLabel>
#include <QStackedLayout>
#include <QTabBar>

namespace millrace {

WirePanel::WirePanel() : ends_(plainLabel({}, TextStyle::Title)), columns_(new OutputTab) {
    setObjectName("wirePanel");
    auto* legend = new Legend;
    rows_ = tableBody(legend);
    rows_.widget->setObjectName("wireRows");
    rows_.widget->setAccessibleName(tr("Latest rows"));
    placeholder_ = new Placeholder(rows_.widget);

    auto* tabs = new QTabBar;
    tabs->setObjectName("wireTabs");
    tabs->addTab(tr("Latest rows"));
    tabs->addTab(tr("Columns"));
    tabs->setExpanding(false);
    auto* head = new QVBoxLayout;
    head->setContentsMargins(spacing::medium + 2, spacing::medium, spacing::medium + 2, 0);
    head->setSpacing(2);
    head->addWidget(ends_);
    auto* hint = new ElidedLabel(TextStyle::Small, &Colors::muted);
    hint->setText(tr("Delete removes it. A new stage goes into it."));
    head->addWidget(hint);
    auto* row = new QHBoxLayout;
    row->addWidget(tabs);
    row->addWidget(legend, 1);
    head->addLayout(row);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(spacing::tiny);
    column->addLayout(head);
    auto* bodies = new QStackedLayout;
    column->addLayout(bodies, 1);
    bodies->addWidget(placeholder_);
    bodies->addWidget(columns_);
    connect(tabs, &QTabBar::currentChanged, legend, [legend](int tab) { legend->setVisible(tab == 0); });
    connect(tabs, &QTabBar::currentChanged, bodies, &QStackedLayout::setCurrentIndex);
}

void WirePanel::showWire(const StageSpec& from, const std::string& to, const Snapshot* snapshot) {
    ends_->setText(tr("%1 → %2").arg(QString::fromStdString(from.id), QString::fromStdString(to)));
    if (std::exchange(from_, from.id) != from.id)
        static_cast<TextTable*>(rows_.widget)->clearSelection();
    const bool known = snapshot != nullptr && snapshot->stages.contains(from.id);
    const StageStatus none;
    const StageStatus& status = known ? snapshot->stages.at(from.id) : none;
    columns_->showStatus(from, status);

    const auto peeked =
        known && snapshot->peeked && snapshot->peeked->stage == from.id ? snapshot->peeked : nullptr;
    const auto view = peeked ? peeked->view : nullptr;
    if (view && std::get<TableData>(view->content).rows.rows > 0) {
        if (std::exchange(shown_, view) != view)
            rows_.show(view);
        placeholder_->showContent();
    } else if (peeked) {
        placeholder_->explain(tr("No row has come this way from the latest %1 messages.")
                                  .arg(countText(static_cast<double>(peeked->coverage.messages))));
    } else {
        placeholder_->explain(status.coverage.messages > 0 ? tr("Looking…")
                                                           : tr("Rows show here once this stage runs."));
    }
}

} // namespace millrace
