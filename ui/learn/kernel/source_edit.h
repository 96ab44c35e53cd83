#pragma once

#include <QPlainTextEdit>

#include <map>

namespace millrace {

/// CUDA C++ or PTX, with colours and line numbers.
class SourceEdit : public QPlainTextEdit {
    Q_OBJECT

public:
    /// What is shown at a line, whose numbers start at 1.
    struct Note {
        QString text;
        bool error = false;
        double share = -1; ///< A bar in the margin, from 0 to 1.
    };

    explicit SourceEdit(const char* name);

    /// Each text stands at the end of its line.
    void setNotes(std::map<int, Note> notes);
    const std::map<int, Note>& notes() const { return notes_; }
    /// Highlights the line and brings it into view. 0 for none.
    void pointAt(int line);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void forEachShownLine(const std::function<void(int number, const QRectF& area, double textEnd)>& visit);
    void paintMargin();

    QWidget* margin_;
    std::map<int, Note> notes_;
    int pointed_ = 0;
};

} // namespace millrace
