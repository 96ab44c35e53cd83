#include "ui/learn/kernel/source_edit.h"

#include "ui/theme/theme.h"

#include <QPainter>
#include <QRegularExpression>
#include <QSyntaxHighlighter>
#include <QTextBlock>

namespace millrace {
namespace {

constexpr int marginWidth = 44;
constexpr int indentWidth = 4;

class Highlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override {
        // A group for each colour: the rest of a comment, CUDA's words, C++'s, and literals.
        static const QRegularExpression token(
            R"((//.*|/\*.*?(?:\*/|$))|\b(__\w+|threadIdx|blockIdx|blockDim|gridDim|warpSize|atomic[A-Z]\w+)\b|)"
            R"(\b(auto|bool|break|case|char|const|constexpr|continue|default|do|double|else|extern|false|float|for|if|int|)"
            R"(long|return|short|static|struct|switch|template|true|unsigned|void|volatile|while)\b|(\b\d[\w.]*|"(?:[^"\\]|\\.)*"))");
        const Colors& colors = Theme::colors();
        qsizetype start = 0;
        if (previousBlockState() == inComment) {
            start = text.contains("*/") ? text.indexOf("*/") + 2 : text.size();
            setFormat(0, int(start), colors.muted);
        }
        setCurrentBlockState(previousBlockState() == inComment && !text.contains("*/") ? inComment : 0);
        const std::array inks{colors.muted, colors.category(Category::Model), colors.accent, colors.warning};
        for (const QRegularExpressionMatch& found : token.globalMatch(text, start)) {
            setFormat(int(found.capturedStart()), int(found.capturedLength()),
                      inks.at(found.lastCapturedIndex() - 1));
            if (found.captured().startsWith("/*") && !found.captured().mid(2).endsWith("*/"))
                setCurrentBlockState(inComment);
        }
    }

private:
    static constexpr int inComment = 1;
};

} // namespace

SourceEdit::SourceEdit(const char* name) : margin_(new QWidget(this)) {
    setObjectName(name);
    setFont(Theme::font(TextStyle::Code));
    setLineWrapMode(NoWrap);
    setViewportMargins(marginWidth, 0, 0, 0);
    margin_->installEventFilter(this);
    auto* highlighter = new Highlighter(document());
    connect(&Theme::instance(), &Theme::changed, highlighter, [this, highlighter] {
        // New colours are no edit.
        const QSignalBlocker quiet(this);
        highlighter->rehighlight();
    });
    connect(this, &QPlainTextEdit::updateRequest, margin_, qOverload<>(&QWidget::update));
}

void SourceEdit::setNotes(std::map<int, Note> notes) {
    notes_ = std::move(notes);
    viewport()->update();
    margin_->update();
}

void SourceEdit::pointAt(int line) {
    pointed_ = line;
    if (const QTextBlock block = document()->findBlockByNumber(line - 1); block.isValid())
        setTextCursor(QTextCursor(block));
    if (const int row = cursorRect().center().y();
        row < viewport()->height() / 8 || row > viewport()->height() * 7 / 8)
        centerCursor();
    viewport()->update();
}

void SourceEdit::forEachShownLine(const std::function<void(int, const QRectF&, double)>& visit) {
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF area = blockBoundingGeometry(block).translated(contentOffset());
        if (area.top() > viewport()->height())
            return;
        visit(block.blockNumber() + 1,
              QRectF(0, area.top(), viewport()->width(), fontMetrics().lineSpacing()),
              area.left() + fontMetrics().horizontalAdvance(block.text()));
    }
}

void SourceEdit::paintEvent(QPaintEvent* event) {
    QPlainTextEdit::paintEvent(event);
    const Colors& colors = Theme::colors();
    QPainter painter(viewport());
    painter.setFont(Theme::font(TextStyle::Small));
    forEachShownLine([&](int number, const QRectF& area, double textEnd) {
        const auto note = notes_.find(number);
        const bool wrong = note != notes_.end() && note->second.error;
        if (wrong || number == pointed_)
            painter.fillRect(area, withAlpha(wrong ? colors.error : colors.accent, 0.18F));
        if (note == notes_.end())
            return;
        const QRectF room = area.adjusted(textEnd + spacing::large, 0, 0, 0);
        // A few letters of a note would only puzzle.
        if (room.width() < 8 * painter.fontMetrics().averageCharWidth())
            return;
        painter.setPen(wrong ? colors.error : colors.muted);
        painter.drawText(room, Qt::AlignVCenter | Qt::AlignRight,
                         painter.fontMetrics().elidedText(note->second.text, Qt::ElideRight,
                                                          std::max(0, int(room.width()))));
    });
}

void SourceEdit::paintMargin() {
    const Colors& colors = Theme::colors();
    QPainter painter(margin_);
    painter.setFont(Theme::font(TextStyle::SmallCode));
    forEachShownLine([&](int number, const QRectF& area, double /*textEnd*/) {
        const auto note = notes_.find(number);
        const QRectF own(0, area.top(), marginWidth - spacing::small, area.height());
        if (note != notes_.end() && note->second.share >= 0)
            painter.fillRect(QRectF(0, own.top() + 1, own.width() * note->second.share, own.height() - 2),
                             withAlpha(colors.success, 0.4F));
        painter.setPen(note != notes_.end() && note->second.error ? colors.error : colors.muted);
        painter.drawText(own.adjusted(0, 0, -2, 0), Qt::AlignRight | Qt::AlignVCenter,
                         QString::number(number));
    });
}

bool SourceEdit::eventFilter(QObject* watched, QEvent* event) {
    if (watched != margin_ || event->type() != QEvent::Paint)
        return QPlainTextEdit::eventFilter(watched, event);
    paintMargin();
    return true;
}

void SourceEdit::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    const QRect text = viewport()->geometry();
    margin_->setGeometry(text.left() - marginWidth, text.top(), marginWidth, text.height());
}

void SourceEdit::keyPressEvent(QKeyEvent* event) {
    const QString before = textCursor().block().text().left(textCursor().positionInBlock());
    if (isReadOnly() || (event->key() != Qt::Key_Tab && event->key() != Qt::Key_Return))
        return QPlainTextEdit::keyPressEvent(event);
    const qsizetype indent =
        (before + 'x').indexOf(QRegularExpression("[^ ]")) + (before.endsWith('{') ? indentWidth : 0);
    insertPlainText(event->key() == Qt::Key_Tab ? QString(indentWidth - before.size() % indentWidth, ' ')
                                                : '\n' + QString(indent, ' '));
    ensureCursorVisible();
}

} // namespace millrace
