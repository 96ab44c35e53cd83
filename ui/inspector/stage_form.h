#pragma once

#include "pipeline/engine/snapshot.h"
#include "ui/inspector/completion.h"
#include "ui/inspector/notes.h"

class QPushButton;
class QVBoxLayout;

namespace millrace {

class Document;
class MatchView;
class ParamEditor;

/// The settings of one stage, derived from its StageType.
class StageForm : public QWidget {
    Q_OBJECT

public:
    StageForm(Document* document, const StageSpec& stage);
    ~StageForm() override;

    const std::string& stageId() const { return id_; }
    /// For a stage that is about to be renamed.
    void setStageId(std::string id) { id_ = std::move(id); }
    void setTopics(const QStringList& topics) { vocabulary_.topics = topics; }
    /// Takes a status that belongs to the document as it is now.
    void showStatus(const StageStatus& status);
    void focusField();
    /// Around the field that has the cursor, and its notes. Null if none has.
    QRect focusedRow() const;

Q_SIGNALS:
    /// For the source of a kernel.
    void windowAsked();

private:
    struct Row {
        ParamEditor* editor;
        Notes* notes;
    };
    /// The part of a status that the notes are made from.
    struct Verdict {
        std::vector<Diagnostic> diagnostics;
        std::map<std::string, Param> proposals;
        bool runningOldSettings = false;
        std::vector<Fact> facts{};

        bool operator==(const Verdict&) const = default;
    };

    void addRow(QVBoxLayout* column, const ParamType& param, const std::vector<ParamType>& all);
    Notes* makeNotes();
    void setUnfolded(bool unfolded);
    void showVerdict();
    std::vector<Notes::Note> notesFor(const std::vector<Diagnostic>& diagnostics) const;

    Document* document_;
    std::string id_;
    Vocabulary vocabulary_;
    std::vector<Row> rows_;
    Notes* general_;
    QPushButton* fold_;
    QWidget* advanced_;
    QLabel* help_;
    MatchView* preview_ = nullptr;
    Verdict verdict_;
    bool verdictShown_ = false;
};

} // namespace millrace
