#pragma once

#include "ui/inspector/completion.h"

#include <QPlainTextEdit>
#include <QPointer>

class QToolButton;

namespace millrace {

class SuggestionList;

/// A text field that grows with its text, completes it and underlines places in it. It has no undo of its
/// own: the document's history is the only one.
class CodeEdit : public QPlainTextEdit {
    Q_OBJECT

public:
    using Completer = std::function<Completion(const QString& text, int cursor, Prompt prompt)>;
    struct Mark {
        TextRange range;
        bool error = true;
    };

    /// With `multiline`, Enter starts a new line.
    explicit CodeEdit(bool multiline, QWidget* parent = nullptr);
    ~CodeEdit() override;

    void setCompleter(Completer completer) { completer_ = std::move(completer); }
    /// A button inside the field's right edge.
    QToolButton* addButton(const QIcon& icon, const QString& toolTip);
    /// Does not count as an edit. The cursor stays where it can. If the next key would have replaced all the
    /// text, as in an empty field, it still does.
    void showText(const QString& text);
    /// They go at the next edit.
    void setMarks(const std::vector<Mark>& marks);
    void suggest(Prompt prompt);
    /// Whether a suggestion is waiting to finish the word being typed.
    bool isCompleting() const;
    /// Browses, or stops browsing. With a `separator`, what is picked becomes a new entry at the end.
    void toggleBrowsing(const QString& separator);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return sizeHint(); }

Q_SIGNALS:
    void edited();
    /// By Enter, by leaving the field, or by picking a whole value.
    void finished();
    /// By Escape.
    void abandoned();
    void undoAsked();
    void redoAsked();
    void focused();

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void insertFromMimeData(const QMimeData* source) override;

private:
    bool isSuggesting() const;
    void stopSuggesting();
    /// Returns whether the key was for the suggestions.
    bool steerSuggestions(int key);
    void takeSuggestion();

    bool multiline_;
    bool showing_ = false;
    Completer completer_;
    QPointer<SuggestionList> list_;
    TextRange replaces_;
    QString prefix_; ///< Goes before the suggestion that is taken.
    QToolButton* button_ = nullptr;
};

} // namespace millrace
