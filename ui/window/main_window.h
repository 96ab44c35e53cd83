#pragma once

#include <QMainWindow>

namespace millrace {

class FileActions;
class LearnActions;
class Workbench;
class Workspace;

/// The size of a new window, where the screen allows.
constexpr QSize roomyWindow(1600, 960);

/// The frame around a workbench, which must outlive it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// With no `size`, the window comes back as the user left it, and is remembered again on closing.
    explicit MainWindow(Workbench* workbench, std::optional<QSize> size = {});

    FileActions* files() const { return files_; }
    LearnActions* learn() const { return learn_; }
    Workspace* workspace() const { return workspace_; }

protected:
    bool event(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    void showTitle();

    Workbench* workbench_;
    FileActions* files_;
    Workspace* workspace_;
    LearnActions* learn_;
    bool remembersLayout_;
};

} // namespace millrace
