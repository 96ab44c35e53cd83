#include "ui/learn/kernel/launch_list.h"

#include "pipeline/inspect/stage_kernels.h"
#include "ui/learn/kernel/inspection_text.h"
#include "ui/panels/labels.h"

#include <QHeaderView>

namespace millrace {

LaunchList::LaunchList(const char* name) {
    setObjectName(name);
    setAccessibleName(tr("Kernels"));
    setHeaderLabels({tr("kernel"), tr("threads"), tr("occupancy")});
    headerItem()->setToolTip(1, tr("Blocks, and the threads of each"));
    headerItem()->setToolTip(2, tr("The most that its threads and shared memory allow"));
    setRootIsDecorated(false);
    setAlternatingRowColors(true);
    setFont(Theme::font(TextStyle::SmallCode));
    header()->setFont(Theme::font(TextStyle::Small));
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
}

void LaunchList::showLaunches(const StageKernels& kernels) {
    const int before = chosen();
    clear();
    for (const Inspection& launch : kernels.launches) {
        auto* item = new QTreeWidgetItem(this, {kernelName(launch), launchShape(launch),
                                                QString("%1%").arg(qRound(100 * launch.occupancy()))});
        item->setToolTip(0, plainToolTip(item->text(0)));
        item->setSizeHint(0, {0, fontMetrics().height() + spacing::small - 2});
    }
    choose(before);
}

void LaunchList::choose(int launch) {
    setCurrentItem(topLevelItem(launch >= 0 && launch < topLevelItemCount() ? launch : 0));
}

} // namespace millrace
