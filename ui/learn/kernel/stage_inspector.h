#pragma once

#include "pipeline/inspect/stage_kernels.h"
#include "ui/browser/errand.h"

#include <future>

namespace millrace {

class Document;
struct Snapshot;

/// As Workbench::takeCapture().
using HistorySource = std::function<std::future<std::shared_ptr<const Capture>>()>;

/// Finds a stage's kernels on another thread.
class StageInspector {
public:
    using Found = std::function<void(std::shared_ptr<const StageKernels>)>;

    StageInspector(const Document* document, HistorySource history)
        : document_(document), history_(std::move(history)) {}

    /// With the latest rows that the snapshot's views stand for, which in a pause are not the newest.
    void inspect(const std::string& id, const Snapshot& snapshot, const Found& found,
                 const Errand::Fail& fail);
    void cancel() { errand_.cancel(); }
    bool isRunning() const { return errand_.isRunning(); }

private:
    const Document* document_;
    HistorySource history_;
    Errand errand_;
};

/// A sentence on what a list of these kernels covers, and what it leaves out.
QString kernelsNote(const StageKernels& kernels);

} // namespace millrace
