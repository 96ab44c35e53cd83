#pragma once

#include "pipeline/inspect/inspection.h"

#include <QWidget>

class QLabel;
class QSlider;

namespace millrace {

class ElidedLabel;
class LaneView;
class SourceEdit;
class WarpGrid;

/// One Inspection: its figures, its warps, and a stepper through one of them.
class InspectionView : public QWidget {
    Q_OBJECT

public:
    explicit InspectionView(QString title);

    void showInspection(std::shared_ptr<const Inspection> inspection);
    void markOutdated();
    /// The same inspection, warp and step.
    void showSameAs(const InspectionView& other);
    /// Null until one is shown.
    const std::shared_ptr<const Inspection>& inspection() const { return inspection_; }

private:
    void chooseWarp(int warp);
    /// Of the chosen warp.
    std::span<const sim::WarpStep> steps() const;
    void stepToEvent();
    void showStep();

    std::shared_ptr<const Inspection> inspection_;
    int warp_ = 0;
    std::optional<unsigned> file_; ///< The one in the listing.
    QString fileName_;
    bool fileKnown_ = false;
    QString title_;
    ElidedLabel* heading_;
    QLabel* summary_;
    WarpGrid* grid_;
    SourceEdit* listing_;
    QSlider* stepper_;
    ElidedLabel* step_;
    LaneView* lanes_;
    ElidedLabel* access_;
    ElidedLabel* thread_;
    QLabel* printed_;
};

} // namespace millrace
