#pragma once

#include <QWidget>

#include <memory>

class QLabel;
class QLineEdit;
class QScrollArea;
class QStackedLayout;
class QTabBar;

namespace millrace {

class Document;
class KernelTab;
class OutputTab;
class StageForm;
class WirePanel;
struct Snapshot;

/// The selected wire, or stage: a form for its settings, what leaves it, and its kernels. About 300 pixels
/// suit it. A field's editor has the parameter's name as its object name.
class Inspector : public QWidget {
    Q_OBJECT

public:
    explicit Inspector(Document* document, QWidget* parent = nullptr);
    ~Inspector() override;

    /// What topic fields offer.
    void setTopics(const QStringList& topics);
    void showSnapshot(std::shared_ptr<const Snapshot> snapshot);
    /// Puts the cursor into the field that most needs it.
    void focusForm();
    void showKernels();
    KernelTab* kernels() const { return kernels_; }

    QSize sizeHint() const override;

private:
    QWidget* makeStagePage();
    void revealFocus();
    void showSelection();
    void showStatus();
    void rename();

    Document* document_;
    QStackedLayout* pages_;
    QLabel* advice_;
    QLabel* title_;
    QLabel* summary_;
    QLineEdit* id_;
    QLabel* idError_;
    QTabBar* tabs_;
    QScrollArea* settings_;
    OutputTab* output_;
    KernelTab* kernels_;
    WirePanel* wire_;
    StageForm* form_ = nullptr;
    QStringList topics_;
    std::shared_ptr<const Snapshot> snapshot_;
};

} // namespace millrace
