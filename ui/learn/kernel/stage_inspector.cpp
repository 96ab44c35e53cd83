#include "ui/learn/kernel/stage_inspector.h"

#include "pipeline/engine/snapshot.h"
#include "ui/document/document.h"

#include <QCoreApplication>

namespace millrace {
namespace {

struct Words {
    Q_DECLARE_TR_FUNCTIONS(StageInspector)
};

} // namespace

void StageInspector::inspect(const std::string& id, const Snapshot& snapshot, const Found& found,
                             const Errand::Fail& fail) {
    const auto upTo = snapshot.rewound || snapshot.state == RunState::Paused
                          ? std::optional(snapshot.shownPlace - snapshot.historyStart)
                          : std::nullopt;
    errand_.start(
        [=, capture = history_().share(),
         folder = document_->folder()](const std::stop_token& stop) -> Errand::Finish {
            return [found, kernels = std::make_shared<const StageKernels>(
                               inspectStage(*capture.get(), id, folder, upTo, stop))] { found(kernels); };
        },
        fail);
}

QString kernelsNote(const StageKernels& kernels) {
    if (kernels.onHost)
        return Words::tr("This stage runs on the CPU, whatever the device, so it has no kernels.");
    QStringList sentences{kernels.launches.empty() ? Words::tr("It launches no kernel for these rows.")
                          : kernels.rows == 1
                              ? Words::tr("What a GPU is given for the latest row.")
                              : Words::tr("What a GPU is given for the latest %1 rows.").arg(kernels.rows)};
    if (kernels.cut)
        sentences << Words::tr("These are only the first.");
    if (kernels.usesLibrary)
        sentences << Words::tr("Its main work is a library's, whose kernels cannot be looked into.");
    return sentences.join(' ');
}

} // namespace millrace
