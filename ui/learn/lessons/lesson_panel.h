#pragma once

#include <QPointer>
#include <QWidget>

class QLabel;
class QPushButton;
class QTextBrowser;
class QVBoxLayout;

namespace millrace {

class LessonRun;
class Navigator;

/// A lesson's text, its goals as they are met, and its buttons.
class LessonPanel : public QWidget {
    Q_OBJECT

public:
    explicit LessonPanel(Navigator* navigator);

    void showLesson(LessonRun* run, bool hasNext);
    QSize sizeHint() const override;

Q_SIGNALS:
    void resetAsked();
    void nextAsked();
    void closeAsked();

private:
    struct GoalRow {
        QLabel* mark;
        QLabel* text;
        QLabel* reading;
    };

    void showText();
    void showGoals();
    void follow(const QUrl& link);

    Navigator* navigator_;
    QPointer<LessonRun> run_;
    QLabel* title_;
    QTextBrowser* text_;
    QWidget* goals_;
    std::vector<GoalRow> rows_;
    QLabel* done_;
    QPushButton* solve_;
    QPushButton* next_;
};

} // namespace millrace
