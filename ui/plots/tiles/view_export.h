#pragma once

#include "ui/plots/view_body.h"

namespace millrace {

/// Writes `tile` as it is drawn to a .png or .pdf file, or the data of `view` to a .csv or .parquet file.
/// Throws std::runtime_error with a sentence that names the cause.
void exportView(QWidget& tile, const ViewBody& body, const ViewData& view, const QString& path);

} // namespace millrace
