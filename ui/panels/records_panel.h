#pragma once

#include "pipeline/engine/snapshot.h"
#include "ui/panels/tab_panel.h"

namespace millrace {

class ElidedLabel;
class FieldsPanel;
class Placeholder;
class ProblemsPanel;
class TextTable;
struct TextRows;

/// A run's Messages, Fields, Problems, Notices and Alerts tabs.
class RecordsPanel : public TabPanel {
    Q_OBJECT

public:
    RecordsPanel();

    void showSnapshot(const Snapshot& snapshot);
    void showFields();
    FieldsPanel* fields() const { return fields_; }
    ProblemsPanel* problems() const { return problems_; }

Q_SIGNALS:
    void messageChosen(const QString& topic, int32_t partition, int64_t offset);

private:
    struct Page {
        TextTable* table = nullptr;
        Placeholder* placeholder = nullptr;
        ElidedLabel* noteLabel = nullptr;
        QString whenEmpty;
        QString note;

        void show(TextRows rows, const QString& newNote);
        void showNote() const;
    };

    void addTable(Page& page, const QString& name, const QString& title, const QString& whenEmpty);
    void showNotices(const Snapshot& snapshot);
    void showAlerts();
    void hideIdleColumns();

    Page messages_;
    FieldsPanel* fields_;
    ProblemsPanel* problems_;
    Page notices_;
    Page alerts_;
    std::vector<std::shared_ptr<const AlertLog>> shownAlerts_;
    std::shared_ptr<const std::vector<MessagePreview>> shownMessages_;
    std::shared_ptr<const std::vector<ProblemGroup>> shownProblems_;
    std::vector<std::string> shownNotices_;
    std::optional<std::string> firstTopic_;
};

} // namespace millrace
