#pragma once

#include "pipeline/graph/diagnostic.h"
#include "ui/inspector/completion.h"

#include <QObject>

namespace millrace {

class Document;

/// The control for one parameter of the selected stage. It applies the user's changes to the document.
class ParamEditor : public QObject {
    Q_OBJECT

public:
    /// `stageId` and `vocabulary` are the form's, and change while the editor lives.
    struct Binding {
        Document& document;
        const std::string& stageId;
        const Vocabulary& vocabulary;
        ParamType param;
    };

    /// With `wide`, the control has a row to itself. The editor belongs to its widget().
    static ParamEditor* create(const Binding& binding, bool wide, QWidget* parent);

    QWidget* widget() const;
    const ParamType& param() const { return binding.param; }
    /// Shows the document's value, unless the user has typed since.
    virtual void refresh() = 0;
    /// Applies what is typed.
    virtual void flush() {}
    /// Takes the diagnostics of the document's present value.
    virtual void mark(const std::vector<Diagnostic>& /*diagnostics*/) {}

Q_SIGNALS:
    void focused();
    void windowAsked();

protected:
    ParamEditor(Binding binding, QWidget* widget);

    /// The document's value, as the kind of parameter wants it.
    Param value() const;
    void apply(Param value);
    /// For the controls that it watches: reports their focus, and keeps scrolling the form from changing
    /// them.
    bool eventFilter(QObject* watched, QEvent* event) override;

    Binding binding;
};

} // namespace millrace
