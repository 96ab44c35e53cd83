#include "ui/inspector/stage_form.h"

#include "ui/document/document.h"
#include "ui/inspector/match_view.h"
#include "ui/inspector/param_editor.h"
#include "ui/theme/icons.h"
#include "ui/theme/large_type.h"

#include <QLabel>
#include <QPushButton>
#include <QTextDocument>
#include <QVBoxLayout>

namespace millrace {
namespace {

constexpr int labelWidth = 72;
constexpr int fieldHeight = 28;
constexpr int rowGap = 6;

bool isError(const Diagnostic& diagnostic) {
    return diagnostic.severity == Diagnostic::Severity::Error;
}

/// The type's parameters, and then any others that the stage has, so that those can be cleared.
std::vector<ParamType> paramsOf(const StageSpec& stage) {
    const StageType* type = findStageType(stage.type);
    std::vector<ParamType> params = type ? type->params : std::vector<ParamType>();
    for (const auto& [name, value] : stage.params)
        if (!type || !type->param(name))
            params.push_back(
                {.name = name,
                 .label = name,
                 .kind = std::holds_alternative<TextList>(value) ? ParamKind::Columns : ParamKind::Text});
    return params;
}

/// Whether a field holds the stage's main formulas, which want the whole width.
bool isWide(const std::vector<ParamType>& params, const ParamType& param) {
    if (param.kind == ParamKind::Expressions)
        return param.name == "select" && &param == params.data();
    return param.callsAggregates() || param.kind == ParamKind::Pattern || param.kind == ParamKind::Filters ||
           (param.kind == ParamKind::Expression && params.size() == 1);
}

QString spell(const Param& value) {
    return QString::fromStdString(StageSpec{.params = {{"", value}}}.text(""));
}

} // namespace

StageForm::StageForm(Document* document, const StageSpec& stage)
    : document_(document), id_(stage.id), general_(makeNotes()), fold_(new QPushButton(tr("Advanced"))),
      advanced_(new QWidget), help_(plainLabel({}, TextStyle::Small, "muted")) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::medium + 2, spacing::medium - 2, spacing::medium + 2, spacing::small);
    auto* folded = new QVBoxLayout(advanced_);
    folded->setContentsMargins({});
    column->setSpacing(rowGap);
    folded->setSpacing(rowGap);

    column->addWidget(general_);
    const std::vector<ParamType> params = paramsOf(stage);
    for (const ParamType& param : params)
        if (!param.advanced)
            addRow(column, param, params);
    column->addWidget(fold_, 0, Qt::AlignLeft);
    column->addWidget(advanced_);
    bool advancedInUse = false;
    for (const ParamType& param : params)
        if (param.advanced) {
            addRow(folded, param, params);
            advancedInUse = advancedInUse || stage.params.contains(param.name);
        }
    column->addStretch();
    column->addWidget(help_);

    fold_->setObjectName("advanced");
    fold_->setVisible(folded->count() > 0);
    fold_->setFocusPolicy(Qt::TabFocus);
    fold_->setCursor(Qt::PointingHandCursor);
    setRole(fold_, "link");
    setUnfolded(advancedInUse);
    connect(fold_, &QPushButton::clicked, this, [this] { setUnfolded(advanced_->isHidden()); });
    if (const StageType* type = findStageType(stage.type))
        help_->setText(QString::fromStdString(type->help));

    connect(document, &Document::meaningChanged, this, [this] {
        verdictShown_ = false;
        for (const Row& row : rows_) {
            row.editor->refresh();
            // The marks belong to the last revision. The notes stay until the next, so that nothing jumps.
            row.editor->mark({});
        }
    });
    connect(document, &Document::flushRequested, this, [this] {
        for (const Row& row : rows_)
            row.editor->flush();
    });
    connect(&Theme::instance(), &Theme::changed, this, [this] {
        if (verdictShown_)
            showVerdict();
    });
}

StageForm::~StageForm() {
    // They refer to this form's members, which go before QWidget would delete them.
    for (const Row& row : rows_)
        delete row.editor;
}

void StageForm::addRow(QVBoxLayout* column, const ParamType& param, const std::vector<ParamType>& all) {
    const bool wide = isWide(all, param);
    std::vector<ParamType> beside;
    std::ranges::copy_if(all, std::back_inserter(beside), [&](const ParamType& other) {
        return other.advanced == param.advanced && !isWide(all, other);
    });
    const Row row{ParamEditor::create({*document_, id_, vocabulary_, param}, wide, column->parentWidget()),
                  makeNotes()};
    QWidget* field = row.editor->widget();
    QLabel* label = plainLabel(QString::fromStdString(param.label), TextStyle::Body, "muted");
    const QString help = QString::fromStdString(param.help);
    if (!help.isEmpty())
        label->setToolTip(Qt::convertFromPlainText(help, Qt::WhiteSpaceNormal));
    auto* line = new QBoxLayout(wide ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
    line->setSpacing(spacing::tiny);
    if (!wide) {
        label->setWordWrap(false);
        const auto fit = [label, beside] {
            int width = typeSize(labelWidth);
            for (const ParamType& other : beside)
                width = std::max(width,
                                 label->fontMetrics().horizontalAdvance(QString::fromStdString(other.label)));
            label->setFixedSize(width + 1, typeSize(fieldHeight));
        };
        fit();
        connect(&Theme::instance(), &Theme::changed, label, fit);
    }
    line->addWidget(label, 0, Qt::AlignTop);
    line->addWidget(field, wide ? 0 : 1);
    column->addLayout(line);
    column->addWidget(row.notes);
    if (param.kind == ParamKind::Pattern)
        column->addWidget(preview_ = new MatchView);
    connect(row.editor, &ParamEditor::focused, this, [this, help] { help_->setText(help); });
    connect(row.editor, &ParamEditor::windowAsked, this, &StageForm::windowAsked);
    row.editor->refresh();
    rows_.push_back(row);
}

Notes* StageForm::makeNotes() {
    return new Notes([this](const Notes::Note& link) {
        document_->flush();
        document_->endStep();
        document_->setParam(id_, link.param, link.value);
        document_->endStep();
    });
}

void StageForm::setUnfolded(bool unfolded) {
    advanced_->setVisible(unfolded);
    fold_->setIcon(icon(unfolded ? "chevron-down" : "chevron-right", &Colors::accent));
}

void StageForm::showStatus(const StageStatus& status) {
    vocabulary_.columns = status.inputColumns;
    if (preview_ != nullptr)
        preview_->showPreview(status.preview);
    Verdict verdict{status.diagnostics, status.proposals, status.runningOldSettings, status.facts};
    if (verdictShown_ && verdict == verdict_)
        return;
    for (const Row& row : rows_)
        for (const Diagnostic& diagnostic : verdict.diagnostics)
            if (row.editor->param().advanced && diagnostic.param == row.editor->param().name &&
                std::ranges::count(verdict_.diagnostics, diagnostic) == 0)
                setUnfolded(true);
    verdict_ = std::move(verdict);
    showVerdict();
}

std::vector<Notes::Note> StageForm::notesFor(const std::vector<Diagnostic>& diagnostics) const {
    const auto firstError = std::ranges::find_if(verdict_.diagnostics, isError);
    std::vector<Notes::Note> notes;
    for (const Diagnostic& diagnostic : diagnostics) {
        notes.push_back(
            {QString::fromStdString(diagnostic.message), isError(diagnostic) ? "error" : "warning"});
        if (const auto& fix = diagnostic.fix)
            notes.push_back({QString::fromStdString(fix->label), "link", fix->param, fix->value});
        if (verdict_.runningOldSettings && isError(diagnostic) && diagnostic == *firstError)
            notes.push_back({tr("The last valid settings keep running."), "muted"});
    }
    return notes;
}

void StageForm::showVerdict() {
    verdictShown_ = true;
    const StageSpec* stage = document_->pipeline().find(id_);
    std::vector<Diagnostic> rest = verdict_.diagnostics;
    for (const Row& row : rows_) {
        const ParamType& param = row.editor->param();
        const auto others = std::ranges::stable_partition(
            rest, [&](const Diagnostic& entry) { return entry.param != param.name; });
        const std::vector<Diagnostic> own(others.begin(), others.end());
        rest.erase(others.begin(), others.end());

        std::vector<Notes::Note> notes = notesFor(own);
        for (const Fact& fact : verdict_.facts)
            if (fact.param == param.name)
                notes.push_back({QString::fromStdString(fact.label + ' ' + fact.text).trimmed(), "muted"});
        const auto proposal = verdict_.proposals.find(param.name);
        const std::string given = stage ? stage->text(param.name) : std::string();
        const bool wrong = std::ranges::any_of(own, isError);
        if (proposal != verdict_.proposals.end() && (given.empty() || wrong))
            if (const QString value = spell(proposal->second);
                !value.isEmpty() && !value.contains('\n') &&
                value.toStdString() != (given.empty() ? param.fallback : given))
                notes.push_back({tr("Use %1").arg(value), "link", param.name, proposal->second});
        row.notes->setNotes(std::move(notes));
        row.editor->mark(own);
        setRole(row.editor->widget(), wrong ? "invalid" : "");
    }
    std::vector<Notes::Note> notes = notesFor(rest);
    if (verdict_.runningOldSettings && std::ranges::none_of(verdict_.diagnostics, isError))
        notes.push_back(
            {tr("The run keeps this stage's earlier settings. Changes apply at the next run."), "muted"});
    general_->setNotes(std::move(notes));
}

QRect StageForm::focusedRow() const {
    const auto place = [this](const QWidget* widget) {
        return widget->isHidden() ? QRect() : QRect(widget->mapTo(this, QPoint()), widget->size());
    };
    for (const Row& row : rows_)
        if (row.editor->widget()->hasFocus())
            return place(row.editor->widget()) | place(row.notes);
    return {};
}

void StageForm::focusField() {
    const StageSpec* stage = document_->pipeline().find(id_);
    const auto need = [&](const Row& row) {
        const ParamType& param = row.editor->param();
        if (!row.editor->widget()->isVisibleTo(this))
            return -1;
        if (std::ranges::count(verdict_.diagnostics, param.name, &Diagnostic::param) > 0)
            return 2;
        return param.required && stage->text(param.name).empty() ? 1 : 0;
    };
    if (stage && !rows_.empty())
        std::ranges::max_element(rows_, {}, need)->editor->widget()->setFocus();
}

} // namespace millrace
