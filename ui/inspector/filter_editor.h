#pragma once

#include "ui/inspector/param_editor.h"

namespace millrace {

/// For ParamKind::Filters: a choice of presets, and a grid with the weights of one filter at a time.
ParamEditor* createFilterEditor(const ParamEditor::Binding& binding, QWidget* parent);

} // namespace millrace
