#include "ui/inspector/code_edit.h"

#include "ui/inspector/suggestion_list.h"
#include "ui/theme/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QMimeData>
#include <QScopedValueRollback>
#include <QToolButton>

#include <cmath>

namespace millrace {
namespace {

constexpr int mostLines = 12;
constexpr int buttonSide = 22;

QTextCursor cursorOver(QTextDocument* document, TextRange range) {
    QTextCursor cursor(document);
    cursor.setPosition(std::min(range.begin, document->characterCount() - 1));
    cursor.setPosition(std::min(range.end, document->characterCount() - 1), QTextCursor::KeepAnchor);
    return cursor;
}

} // namespace

CodeEdit::CodeEdit(bool multiline, QWidget* parent) : QPlainTextEdit(parent), multiline_(multiline) {
    setFont(Theme::font(TextStyle::Code));
    setUndoRedoEnabled(false);
    setTabChangesFocus(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    document()->setDocumentMargin(1);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            &QWidget::updateGeometry);
    connect(document(), &QTextDocument::contentsChanged, this, [this] {
        setExtraSelections({});
        stopSuggesting();
        if (!showing_)
            Q_EMIT edited();
    });
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, &CodeEdit::stopSuggesting);
}

CodeEdit::~CodeEdit() {
    delete list_;
}

QToolButton* CodeEdit::addButton(const QIcon& icon, const QString& toolTip) {
    button_ = new QToolButton(this);
    button_->setIcon(icon);
    button_->setToolTip(toolTip);
    button_->setAccessibleName(toolTip);
    button_->setFocusPolicy(Qt::NoFocus);
    button_->setCursor(Qt::ArrowCursor);
    button_->setFixedSize(buttonSide, buttonSide);
    setViewportMargins(0, 0, buttonSide - spacing::tiny, 0);
    return button_;
}

void CodeEdit::showText(const QString& text) {
    const QScopedValueRollback showing(showing_, true);
    const int position = textCursor().atEnd() ? int(text.size()) : textCursor().position();
    const bool aboutToReplace = hasFocus() && textCursor().selectedText().size() == toPlainText().size();
    setPlainText(text);
    setTextCursor(cursorOver(document(), {position, position}));
    if (aboutToReplace)
        selectAll();
}

void CodeEdit::setMarks(const std::vector<Mark>& marks) {
    QList<QTextEdit::ExtraSelection> selections;
    for (const Mark& mark : marks) {
        const QColor color = mark.error ? Theme::colors().error : Theme::colors().warning;
        QTextCharFormat format;
        format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        format.setUnderlineColor(color);
        format.setBackground(withAlpha(color, 0.16F));
        selections.append({cursorOver(document(), mark.range), format});
    }
    setExtraSelections(selections);
}

QSize CodeEdit::sizeHint() const {
    // A plain text layout gives its height in lines. QPlainTextEdit scrolls unless it has a pixel to spare.
    const int lines = std::clamp(int(document()->size().height()), multiline_ ? 2 : 1, mostLines);
    const int text = lines * int(std::ceil(QFontMetricsF(font()).lineSpacing())) +
                     2 * int(document()->documentMargin()) + 1;
    return {4 * buttonSide, text + contentsMargins().top() + contentsMargins().bottom()};
}

void CodeEdit::suggest(Prompt prompt) {
    Completion completion;
    if (completer_)
        completion = completer_(toPlainText(), textCursor().position(), prompt);
    if (completion.suggestions.empty()) {
        stopSuggesting();
        return;
    }
    if (!list_) {
        list_ = new SuggestionList(window());
        list_->setFocusProxy(this);
        list_->setFocusPolicy(Qt::ClickFocus);
        connect(list_, &SuggestionList::clicked, this, &CodeEdit::takeSuggestion);
    }
    replaces_ = completion.replaces;
    prefix_.clear();
    list_->open(std::move(completion.suggestions), completion.preselect, {mapTo(window(), QPoint()), size()});
}

void CodeEdit::toggleBrowsing(const QString& separator) {
    if (isSuggesting()) {
        stopSuggesting();
        return;
    }
    setFocus();
    suggest(Prompt::Browse);
    if (const QString text = toPlainText(); !separator.isEmpty()) {
        const std::vector<TextRange> entries = listEntries(text);
        replaces_ = {entries.empty() ? 0 : entries.back().end, int(text.size())};
        prefix_ = entries.empty() ? QString() : separator;
    }
}

bool CodeEdit::isSuggesting() const {
    return list_ && !list_->isHidden();
}

bool CodeEdit::isCompleting() const {
    return isSuggesting() && list_->chosen();
}

void CodeEdit::stopSuggesting() {
    if (list_)
        list_->hide();
}

void CodeEdit::takeSuggestion() {
    const QString text = list_->chosen()->text;
    QTextCursor cursor = cursorOver(document(), replaces_);
    cursor.insertText(prefix_ + text);
    setTextCursor(cursor);
    stopSuggesting();
    if (toPlainText() == text && !text.endsWith('('))
        Q_EMIT finished();
}

bool CodeEdit::steerSuggestions(int key) {
    constexpr int page = 7;
    if (!isSuggesting())
        return false;
    switch (key) {
    case Qt::Key_Down: list_->step(1); break;
    case Qt::Key_Up: list_->step(-1); break;
    case Qt::Key_PageDown: list_->step(page); break;
    case Qt::Key_PageUp: list_->step(-page); break;
    case Qt::Key_Escape: stopSuggesting(); break;
    case Qt::Key_Tab:
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (!list_->chosen()) {
            stopSuggesting();
            return false;
        }
        takeSuggestion();
        break;
    default: return false;
    }
    return true;
}

bool CodeEdit::event(QEvent* event) {
    // Tab would move the focus before keyPressEvent() saw it.
    if (event->type() == QEvent::KeyPress && steerSuggestions(static_cast<QKeyEvent*>(event)->key()))
        return true;
    if (event->type() == QEvent::Hide)
        stopSuggesting();
    return QPlainTextEdit::event(event);
}

void CodeEdit::keyPressEvent(QKeyEvent* event) {
    const bool control = event->modifiers().testFlag(Qt::ControlModifier);
    const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (event->matches(QKeySequence::Undo)) {
        Q_EMIT undoAsked();
    } else if (event->matches(QKeySequence::Redo) || (control && event->key() == Qt::Key_Y)) {
        Q_EMIT redoAsked();
    } else if (event->key() == Qt::Key_Escape) {
        Q_EMIT abandoned();
    } else if (enter && multiline_ && !control) {
        insertPlainText("\n");
    } else if (enter) {
        Q_EMIT finished();
    } else if (control && event->key() == Qt::Key_Space) {
        suggest(Prompt::Asked);
    } else if (event->key() == Qt::Key_Down && event->modifiers().testFlag(Qt::AltModifier)) {
        suggest(Prompt::Browse);
    } else {
        const bool wasSuggesting = isSuggesting();
        QPlainTextEdit::keyPressEvent(event);
        const bool typed = !event->text().isEmpty() && event->text().front().isPrint() && !control;
        if (typed || (wasSuggesting && event->key() == Qt::Key_Backspace))
            suggest(Prompt::Typing);
    }
}

void CodeEdit::mouseReleaseEvent(QMouseEvent* event) {
    QPlainTextEdit::mouseReleaseEvent(event);
    if (event->button() == Qt::LeftButton && document()->isEmpty())
        suggest(Prompt::Browse);
}

void CodeEdit::focusInEvent(QFocusEvent* event) {
    QPlainTextEdit::focusInEvent(event);
    if (!multiline_ && (event->reason() == Qt::TabFocusReason || event->reason() == Qt::BacktabFocusReason))
        selectAll();
    Q_EMIT focused();
}

void CodeEdit::focusOutEvent(QFocusEvent* event) {
    QPlainTextEdit::focusOutEvent(event);
    stopSuggesting();
    // A look at a menu or at another window is not leaving the field.
    if (event->reason() == Qt::ActiveWindowFocusReason || event->reason() == Qt::PopupFocusReason)
        return;
    const int position = textCursor().position();
    setTextCursor(cursorOver(document(), {position, position}));
    Q_EMIT finished();
}

void CodeEdit::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    if (button_)
        button_->move(width() - buttonSide - 3, 3);
    if (isSuggesting() && list_->y() > mapTo(window(), QPoint()).y())
        list_->move(list_->x(), mapTo(window(), rect().bottomLeft()).y() + spacing::tiny);
}

void CodeEdit::insertFromMimeData(const QMimeData* source) {
    QString text = source->text();
    insertPlainText(multiline_ ? text : text.remove('\r').replace('\n', ' '));
}

} // namespace millrace
