#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace millrace {

class InspectionView;
struct Inspection;

/// The button that inspects, the latest inspection, and one that is kept beside it.
class InspectionPane : public QWidget {
    Q_OBJECT

public:
    InspectionPane();

    void setCanInspect(bool can);
    /// Stands in for the first inspection.
    void advise(const QString& text);
    void showInspection(std::shared_ptr<const Inspection> inspection);
    /// The stage has been edited since the latest inspection.
    void markOutdated();
    /// Null unless one is kept.
    const Inspection* kept() const;

Q_SIGNALS:
    void inspectAsked();

private:
    void setKeeping(bool on);

    QPushButton* inspect_;
    QPushButton* keep_;
    QLabel* advice_;
    InspectionView* kept_;
    InspectionView* latest_;
    int widened_ = 0; ///< By how much the window has grown for a comparison.
};

/// Makes `window` a window of its own, with `left` and the pane side by side, to the right of its parent's.
void arrangeKernelWindow(QWidget* window, QWidget* left, InspectionPane* pane);

} // namespace millrace
