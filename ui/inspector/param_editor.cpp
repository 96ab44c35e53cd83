#include "ui/inspector/param_editor.h"

#include "ui/document/document.h"
#include "ui/inspector/code_edit.h"
#include "ui/inspector/filter_editor.h"
#include "ui/inspector/number_dragger.h"
#include "ui/theme/icons.h"

#include <QComboBox>
#include <QCoreApplication>
#include <QFileDialog>
#include <QPushButton>
#include <QTimer>
#include <QToolButton>

namespace millrace {
namespace {

constexpr std::chrono::milliseconds typingPause(400);
/// A newer edit cancels a replay, so a drag that applied every move would show nothing until it ended.
constexpr std::chrono::milliseconds draggingBeat(120);

class ChoiceEditor : public ParamEditor {
public:
    ChoiceEditor(const Binding& binding, QComboBox* box) : ParamEditor(binding, box), box_(box) {
        box->setFocusPolicy(Qt::StrongFocus);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->installEventFilter(this);
        if (param().fallback.empty())
            box->addItem(QString::fromStdString(param().required ? "" : param().example), QString());
        for (const std::string& choice : param().choices)
            box->addItem(QString::fromStdString(choice), QString::fromStdString(choice));
        connect(box, &QComboBox::activated, this, [this] {
            this->binding.document.endStep();
            apply(box_->currentData().toString().toStdString());
        });
    }

    void refresh() override {
        const std::string given = std::get<std::string>(value());
        const QString shown = QString::fromStdString(given.empty() ? param().fallback : given);
        // A file may hold a value that is not allowed. It shows, beside the error that it causes.
        if (box_->findData(shown) < 0)
            box_->addItem(shown, shown);
        box_->setCurrentIndex(box_->findData(shown));
    }

private:
    QComboBox* box_;
};

/// A kernel needs more room than the form has.
class SourceButton : public ParamEditor {
    Q_DECLARE_TR_FUNCTIONS(SourceButton)

public:
    SourceButton(const Binding& binding, QPushButton* button) : ParamEditor(binding, button) {
        button->setText(tr("Edit and inspect…"));
        button->installEventFilter(this);
        connect(button, &QPushButton::clicked, this, &ParamEditor::windowAsked);
    }

    void refresh() override {}
};

class TextEditor : public ParamEditor {
    Q_DECLARE_TR_FUNCTIONS(TextEditor)

public:
    TextEditor(const Binding& binding, CodeEdit* edit, QString separator)
        : ParamEditor(binding, edit), edit_(edit), separator_(std::move(separator)), pause_(this),
          beat_(this) {
        edit->setPlaceholderText(
            QString::fromStdString(param().fallback.empty() ? param().example : param().fallback));
        if (param().required && !param().example.empty())
            edit->setPlaceholderText(tr("such as %1").arg(QString::fromStdString(param().example)));
        edit->setCompleter([this](const QString& text, int cursor, Prompt prompt) {
            return complete(param(), this->binding.vocabulary, text, cursor, prompt);
        });
        if (isPath())
            connect(edit->addButton(icon("open"), tr("Choose a file")), &QToolButton::clicked, this,
                    [this] { chooseFile(); });
        else if (takesColumns(param()) || param().kind == ParamKind::Topic || !param().choices.empty())
            connect(edit->addButton(icon("chevron-down"), tr("Show the choices (Alt+Down)")),
                    &QToolButton::clicked, this,
                    [this] { edit_->toggleBrowsing(param().isList() ? separator_ : QString()); });

        pause_.setSingleShot(true);
        connect(&pause_, &QTimer::timeout, this, [this] {
            // Half a name would only bring an error.
            if (edit_->isCompleting())
                pause_.start();
            else
                flush();
        });
        connect(edit, &CodeEdit::edited, this, [this, live = appliesLive()] {
            typed_ = true;
            if (live)
                pause_.start(typingPause);
        });
        connect(edit, &CodeEdit::finished, this, [this] {
            flush();
            this->binding.document.endStep();
        });
        connect(edit, &CodeEdit::abandoned, this, [this] { revert(); });
        connect(edit, &CodeEdit::undoAsked, this, [this] {
            if (!revert())
                this->binding.document.undoStack()->undo();
        });
        connect(edit, &CodeEdit::redoAsked, this, [this] {
            flush();
            this->binding.document.undoStack()->redo();
        });
        connect(edit, &CodeEdit::focused, this, &ParamEditor::focused);
        if (!isPath() && param().kind != ParamKind::Topic && param().kind != ParamKind::Pattern)
            followDrags();
    }

    void refresh() override {
        if (!typed_ && parsed() != value() && edit_->toPlainText() != spelled())
            edit_->showText(spelled());
    }

    void flush() override {
        pause_.stop();
        if (!std::exchange(typed_, false))
            return;
        if (parsed() != value())
            apply(parsed());
        else
            mark(std::vector(diagnostics_));
    }

    void mark(const std::vector<Diagnostic>& diagnostics) override {
        diagnostics_ = diagnostics;
        if (typed_)
            return;
        const QString text = edit_->toPlainText();
        // A file's value may have spaces at its ends, which typed text loses.
        const TextRange whole{0, int(text.size())};
        const std::vector<TextRange> entries =
            param().isList() ? listEntries(text)
                             : std::vector{text == spelled() ? whole : trimmed(text, whole)};
        std::vector<CodeEdit::Mark> marks;
        for (const Diagnostic& diagnostic : diagnostics)
            if (diagnostic.item >= 0 && diagnostic.item < std::ssize(entries))
                marks.push_back({locate(text, entries[diagnostic.item], diagnostic.span),
                                 diagnostic.severity == Diagnostic::Severity::Error});
        edit_->setMarks(marks);
    }

private:
    void followDrags() {
        auto* dragger = new NumberDragger(edit_);
        beat_.setSingleShot(true);
        connect(&beat_, &QTimer::timeout, this, [this] { flush(); });
        connect(dragger, &NumberDragger::moved, this, [this, live = appliesLive()] {
            if (live && !beat_.isActive())
                beat_.start(draggingBeat);
        });
        if (appliesLive())
            connect(dragger, &NumberDragger::dropped, edit_, &CodeEdit::finished);
    }

    bool isPath() const {
        return param().kind == ParamKind::InputPath || param().kind == ParamKind::OutputPath;
    }

    /// Half a topic, path or address names something else, which must not be opened.
    bool appliesLive() const {
        const StageType* type = findStageType(binding.document.pipeline().find(binding.stageId)->type);
        const bool reachesOut =
            type && (type->category == Category::Source || type->category == Category::Sink);
        return !reachesOut && !isPath() && param().kind != ParamKind::Topic;
    }

    Param parsed() const {
        const QString text = edit_->toPlainText();
        if (!param().isList())
            return text.trimmed().toStdString();
        TextList entries;
        for (const TextRange& entry : listEntries(text))
            entries.push_back(entry.of(text).toStdString());
        return entries;
    }

    QString spelled() const {
        const Param given = value();
        if (!param().isList())
            return QString::fromStdString(std::get<std::string>(given));
        QStringList entries;
        for (const std::string& entry : std::get<TextList>(given))
            entries << QString::fromStdString(entry).replace('\n', ' ');
        return entries.join(separator_);
    }

    /// Drops what is typed but not applied, and returns whether there was any.
    bool revert() {
        const bool differed = std::exchange(typed_, false) && parsed() != value();
        refresh();
        mark(std::vector(diagnostics_));
        return differed;
    }

    void chooseFile() {
        const QDir folder(QString::fromStdString(binding.document.folder().string()));
        auto* dialog =
            new QFileDialog(edit_, QString::fromStdString(param().label), folder.absoluteFilePath(spelled()));
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        if (param().kind == ParamKind::InputPath)
            dialog->setFileMode(QFileDialog::ExistingFile);
        else
            dialog->setAcceptMode(QFileDialog::AcceptSave);
        connect(dialog, &QFileDialog::fileSelected, this, [this, folder](const QString& path) {
            // A file beside a saved pipeline travels with it.
            const QString relative = folder.relativeFilePath(path);
            const bool beside = !binding.document.path().isEmpty() && !relative.startsWith("../");
            typed_ = false;
            binding.document.endStep();
            apply((beside ? relative : path).toStdString());
        });
        dialog->open();
    }

    CodeEdit* edit_;
    QString separator_;
    QTimer pause_;
    QTimer beat_;
    bool typed_ = false; ///< The text has changed since it was last applied.
    std::vector<Diagnostic> diagnostics_;
};

} // namespace

ParamEditor* ParamEditor::create(const Binding& binding, bool wide, QWidget* parent) {
    if (binding.param.kind == ParamKind::Choice)
        return new ChoiceEditor(binding, new QComboBox(parent));
    if (binding.param.kind == ParamKind::Filters)
        return createFilterEditor(binding, parent);
    if (const StageSpec* stage = binding.document.pipeline().find(binding.stageId);
        stage && stage->type == "kernel" && binding.param.name == "source")
        return new SourceButton(binding, new QPushButton(parent));
    const bool lines = wide && binding.param.isList();
    return new TextEditor(binding, new CodeEdit(lines, parent), lines ? "\n" : ", ");
}

ParamEditor::ParamEditor(Binding binding, QWidget* widget) : QObject(widget), binding(std::move(binding)) {
    widget->setObjectName(QString::fromStdString(param().name));
    widget->setAccessibleName(QString::fromStdString(param().label));
    widget->setAccessibleDescription(QString::fromStdString(param().help));
}

bool ParamEditor::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::FocusIn)
        Q_EMIT focused();
    if (event->type() != QEvent::Wheel)
        return false;
    event->ignore();
    return true;
}

QWidget* ParamEditor::widget() const {
    return static_cast<QWidget*>(parent());
}

Param ParamEditor::value() const {
    const StageSpec none;
    const StageSpec* stage = binding.document.pipeline().find(binding.stageId);
    const StageSpec& spec = stage ? *stage : none;
    return param().isList() ? Param(spec.list(param().name)) : Param(spec.text(param().name));
}

void ParamEditor::apply(Param value) {
    binding.document.setParam(binding.stageId, param().name, std::move(value));
}

} // namespace millrace
