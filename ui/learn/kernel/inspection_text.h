#pragma once

#include "pipeline/inspect/inspection.h"

#include <QString>

// An Inspection in words.

namespace millrace {

/// The kernel's name without its namespaces.
QString kernelName(const Inspection& inspection);
/// `2 × 128`: blocks, and the threads of each.
QString launchShape(const Inspection& inspection);
/// The launch's shape, occupancy and counters.
QString launchSummary(const Inspection& inspection);
/// Such as `Block 1, thread 5: row 37, partition 0, offset 77, x = 1.5, y = 3`.
QString threadText(const Inspection& inspection, int warp, int lane);
QString accessText(const Inspection& inspection, const sim::WarpStep& step);

struct SourceFile {
    QString name;
    QString text;
    bool known = false; ///< Otherwise `text` says why it cannot be shown.
};
/// One of LaunchTrace::files.
SourceFile sourceFile(const Inspection& inspection, unsigned file);
/// Without the lines that only say where an instruction came from.
QString plainPtx(const std::string& ptx);

} // namespace millrace
