#include "ui/learn/lessons/lesson_panel.h"

#include "ui/browser/controls.h"
#include "ui/learn/lessons/lesson_run.h"
#include "ui/learn/lessons/measure_text.h"
#include "ui/pages/navigator.h"
#include "ui/panels/labels.h"
#include "ui/plots/axis_text.h"
#include "ui/theme/icons.h"
#include "ui/theme/large_type.h"

#include <QDesktopServices>
#include <QGridLayout>
#include <QPushButton>
#include <QTextBlock>
#include <QTextBrowser>
#include <QToolButton>
#include <QToolTip>

namespace millrace {
namespace {

constexpr int panelWidth = 360;

/// Qt sets Markdown tightly, with its own sizes and code font.
void restyle(QTextDocument& document) {
    constexpr int linePercent = 118;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        const bool heading = format.headingLevel() > 0;
        const bool listing = format.hasProperty(QTextFormat::BlockCodeLanguage);
        const bool goesOn = listing && block.next().blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
        format.setTopMargin(heading && block != document.begin() ? spacing::medium : 0);
        const bool inList = block.textList() != nullptr && block.next().textList() != nullptr;
        format.setBottomMargin(goesOn ? 0 : heading || inList ? spacing::tiny : spacing::small + 2);
        format.setLineHeight(linePercent, QTextBlockFormat::ProportionalHeight);
        format.setNonBreakableLines(false);
        QTextCursor(block).setBlockFormat(format);
        for (const QTextLayout::FormatRange& range : block.textFormats()) {
            QTextCharFormat style = range.format;
            style.clearProperty(QTextFormat::FontSizeAdjustment);
            style.clearProperty(QTextFormat::FontPointSize);
            if (heading || listing || style.fontFixedPitch())
                style.setFont(Theme::font(heading   ? TextStyle::Strong
                                          : listing ? TextStyle::SmallCode
                                                    : TextStyle::Code));
            if (style.isAnchor())
                style.setForeground(Theme::colors().accent);
            QTextCursor cursor(block);
            cursor.setPosition(block.position() + range.start);
            cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
            cursor.setCharFormat(style);
        }
    }
}

QString readingsText(const LessonRun& run) {
    QStringList parts;
    for (const auto& [name, value] : run.readings())
        parts << measureText(name, run.lesson().pipeline).replace(' ', QChar::Nbsp) + ':' + QChar::Nbsp +
                     (value ? readingText(std::round(*value * 100) / 100).replace(' ', QChar::Nbsp) : "–");
    return !run.obstacle().isEmpty() ? run.obstacle() : parts.join(" · ");
}

} // namespace

LessonPanel::LessonPanel(Navigator* navigator)
    : navigator_(navigator), title_(wrappingLabel("lessonTitle", TextStyle::Title)), text_(new QTextBrowser),
      goals_(new QWidget), done_(wrappingLabel("lessonDone", TextStyle::Strong, "success")),
      solve_(textButton("solveGoal", tr("Show me"),
                        tr("Does what the next goal takes. An edit can be undone."))),
      next_(textButton("nextLesson", tr("Next lesson"), {})) {
    setObjectName("lessonPanel");
    text_->setObjectName("lessonText");
    text_->setAccessibleName(tr("The lesson"));
    text_->setOpenLinks(false);
    text_->document()->setDocumentMargin(0);
    text_->document()->setIndentWidth(spacing::large + spacing::tiny);
    done_->setText(tr("You have met every goal."));
    QToolButton* close = iconButton("closeLesson", "close", tr("Close the lesson, and keep its pipeline"));
    QPushButton* reset = textButton("resetLesson", tr("Reset"),
                                    tr("Starts the lesson again, with its own pipeline and settings"));
    auto* grid = new QGridLayout(goals_);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(spacing::tiny);
    grid->setColumnStretch(1, 1);

    auto* head = new QHBoxLayout;
    head->addWidget(title_, 1);
    head->addWidget(close, 0, Qt::AlignTop);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(solve_);
    buttons->addWidget(reset);
    buttons->addStretch();
    buttons->addWidget(next_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::large, spacing::medium, spacing::medium, spacing::medium);
    column->setSpacing(spacing::small);
    column->addLayout(head);
    column->addWidget(text_, 1);
    auto* rule = new QWidget;
    rule->setObjectName("lessonRule");
    rule->setFixedHeight(1);
    column->addWidget(rule);
    column->addWidget(textLabel(tr("GOALS"), TextStyle::Caption, "muted"));
    column->addWidget(goals_);
    column->addWidget(done_);
    column->addLayout(buttons);

    connect(text_, &QTextBrowser::anchorClicked, this, &LessonPanel::follow);
    connect(close, &QToolButton::clicked, this, &LessonPanel::closeAsked);
    connect(reset, &QPushButton::clicked, this, &LessonPanel::resetAsked);
    connect(next_, &QPushButton::clicked, this, &LessonPanel::nextAsked);
    connect(solve_, &QPushButton::clicked, this, [this] { run_->solve(); });
    connect(&Theme::instance(), &Theme::changed, this, &LessonPanel::showText);
}

QSize LessonPanel::sizeHint() const {
    return {typeSize(panelWidth), 0};
}

void LessonPanel::showLesson(LessonRun* run, bool hasNext) {
    run_ = run;
    title_->setText(QString::fromStdString(run->lesson().title));
    next_->setVisible(hasNext);
    qDeleteAll(goals_->findChildren<QLabel*>());
    rows_.clear();
    auto* grid = static_cast<QGridLayout*>(goals_->layout());
    for (const Lesson::Goal& goal : run->lesson().goals) {
        const int line = 2 * static_cast<int>(rows_.size());
        const GoalRow row =
            rows_.emplace_back(GoalRow{new QLabel, wrappingLabel("goalText", TextStyle::Body),
                                       wrappingLabel("goalReading", TextStyle::Small, "muted")});
        row.text->setText(QString::fromStdString(goal.text));
        row.reading->setToolTip(plainToolTip(tr("The check is: %1").arg(QString::fromStdString(goal.check))));
        row.reading->setAlignment(Qt::AlignTop);
        grid->addWidget(row.mark, line, 0, Qt::AlignTop);
        grid->addWidget(row.text, line, 1);
        grid->addWidget(row.reading, line + 1, 1);
    }
    connect(run, &LessonRun::changed, this, &LessonPanel::showGoals);
    showText();
    text_->setFocus();
}

void LessonPanel::showText() {
    if (!run_)
        return;
    text_->setSearchPaths({run_->entry().folder});
    text_->document()->setDefaultFont(Theme::font(TextStyle::Body));
    text_->document()->setMarkdown(QString::fromStdString(run_->lesson().text),
                                   {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
    QTextFrameFormat frame = text_->document()->rootFrame()->frameFormat();
    frame.setRightMargin(spacing::tiny + 2);
    text_->document()->rootFrame()->setFrameFormat(frame);
    restyle(*text_->document());
    text_->moveCursor(QTextCursor::Start);
    showGoals();
}

void LessonPanel::showGoals() {
    for (size_t index = 0; index < rows_.size(); ++index) {
        const GoalRow& row = rows_[index];
        const bool met = index < run_->goalsMet();
        const bool next = index == run_->goalsMet();
        row.mark->setPixmap(icon(met ? "check" : "step-waiting", met    ? &Colors::success
                                                                 : next ? &Colors::accent
                                                                        : &Colors::faint)
                                .pixmap(typeSize(spacing::icon)));
        row.mark->setAccessibleName(met ? tr("Met") : tr("Not yet met"));
        setRole(row.text, met || next ? "" : "muted");
        row.reading->setVisible(next);
        // Figures that come and go must not move the text above.
        row.reading->setMinimumHeight(2 * row.reading->fontMetrics().lineSpacing());
        row.reading->setText(next ? readingsText(*run_) : QString());
    }
    done_->setVisible(run_->isDone());
    solve_->setEnabled(!run_->isDone());
    setRole(next_, run_->isDone() ? "primary" : "");
}

void LessonPanel::follow(const QUrl& link) {
    if (link.scheme() == "stage")
        Q_EMIT navigator_->showStage(link.path(), link.fragment());
    else if (link.scheme() == "kernels")
        Q_EMIT navigator_->showKernels(link.path());
    else if (link == QUrl("show:timeline"))
        Q_EMIT navigator_->showTimeline();
    else if (link == QUrl("show:compare"))
        Q_EMIT navigator_->compareDevices();
    else if (link == QUrl("show:lab"))
        Q_EMIT navigator_->showLab();
    else if (link.scheme() == "https" || link.scheme() == "http")
        QDesktopServices::openUrl(link);
    else
        QToolTip::showText(QCursor::pos(),
                           plainToolTip(tr("The link %1 leads nowhere.").arg(link.toString())), this);
}

} // namespace millrace
