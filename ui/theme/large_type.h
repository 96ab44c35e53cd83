#pragma once

#include "ui/theme/theme.h"

// Type that can be read from the back of a room. Theme::font() follows it.

namespace millrace {

bool isLargeType();
/// Changes the fonts of the widgets that exist, too.
void setLargeType(bool large);
/// A font's size in pixels, or a length that has to hold text, as it is now.
int typeSize(int usual);
/// For the canvas, which is zoomed instead.
QFont usualFont(TextStyle style);

} // namespace millrace
