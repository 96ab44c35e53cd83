#pragma once

class QObject;

namespace millrace {

/// While `owner` lives, Tab goes through any window's controls as they lie. Qt's own order is that of their
/// making, which puts every form, tile and page last.
void orderTabsByPlace(QObject* owner);

} // namespace millrace
