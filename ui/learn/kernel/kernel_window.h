#pragma once

#include "pipeline/engine/snapshot.h"
#include "pipeline/kernel/user_kernel.h"
#include "ui/browser/errand.h"

#include <QTimer>
#include <QWidget>

class QComboBox;
class QLabel;

namespace millrace {

class Document;
class InspectionPane;
class SourceEdit;
class ValueSliders;

/// Edits and inspects one Kernel stage, in a window of its own so that the views stay in sight. It closes
/// when the stage goes.
class KernelWindow : public QWidget {
    Q_OBJECT

public:
    KernelWindow(Document* document, std::string id, QWidget* parent);

    const std::string& stageId() const { return id_; }
    /// Takes a status that belongs to the document as it is now.
    void showStatus(const StageStatus& status);

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    QWidget* makeEditor();
    /// Nothing if the stage's settings cannot be read.
    std::optional<KernelLaunch> launch() const;
    void followDocument();
    void compile();
    void apply();
    void setValue(const std::string& name, double value);
    void showVerdict();
    void inspect();

    Document* document_;
    std::string id_;
    StageStatus status_;
    bool allowed_ = false; ///< A status has shown that the kernel is not withheld.
    bool typed_ = false;   ///< The text has changed since it was last applied.
    bool showing_ = false;
    std::string shown_;                        ///< The document's source, as the editor last took or gave it.
    std::shared_ptr<const UserKernel> kernel_; ///< Of the text as it was last compiled. May be null.
    SourceEdit* source_;
    SourceEdit* ptx_;
    QComboBox* templates_;
    QComboBox* block_;
    ValueSliders* sliders_;
    QLabel* verdict_;
    InspectionPane* pane_;
    QTimer pause_;
    Errand compiling_;
    Errand inspecting_;
};

} // namespace millrace
