#pragma once

#include <QTreeWidget>

namespace millrace {

struct StageKernels;

/// A stage's launches in order, each with its shape and occupancy.
class LaunchList : public QTreeWidget {
    Q_OBJECT

public:
    explicit LaunchList(const char* name);

    void showLaunches(const StageKernels& kernels);
    /// -1 if there is none.
    int chosen() const { return indexOfTopLevelItem(currentItem()); }
    /// Or the first, if there is no such launch.
    void choose(int launch);
};

} // namespace millrace
