#pragma once

#include "ui/learn/lessons/lesson_run.h"

class QAction;
class QDockWidget;
class QMenu;

namespace millrace {

class LessonPanel;
class MainWindow;

/// The Learn menu: the lessons with their panel, the lab, and presentation mode.
class LearnActions : public QObject {
    Q_OBJECT

public:
    LearnActions(Workbench* workbench, MainWindow* window);

    void fill(QMenu* menu);
    /// Asks about unsaved changes first. A lesson that cannot be read leaves everything as it was.
    void start(const LessonEntry& entry);
    /// Starts the first lesson of that section that is not done, or else its first.
    void startCourse(const QString& section);
    /// Null while there is none.
    LessonRun* lesson() const { return run_.get(); }
    void setPresenting(bool presenting);

private:
    void listLessons(QMenu* menu, const QString& section);
    void askForLesson();
    std::optional<LessonEntry> lessonAfter() const;
    void close();
    void restoreDevice();
    void arrange();

    Workbench* workbench_;
    MainWindow* window_;
    QDockWidget* dock_;
    LessonPanel* panel_;
    std::unique_ptr<LessonRun> run_;
    /// While a lesson has chosen another device, which may have slowed the playground.
    std::optional<std::pair<std::string, double>> deviceAndRateBefore_;
    Qt::WindowStates stateBefore_;
};

} // namespace millrace
