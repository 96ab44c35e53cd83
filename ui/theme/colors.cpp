#include "ui/theme/colors.h"

namespace millrace {

Colors darkColors() {
    return {
        .dark = true,
        .canvas = 0x15181d,
        .panel = 0x1c2027,
        .raised = 0x262b34,
        .stripe = 0x21252d,
        .hover = 0x2d333e,
        .selection = 0x2f4256,
        .border = 0x363d49,
        .divider = 0x101216,
        .grid = 0x2c323c,
        .text = 0xe4e7ec,
        .muted = 0x949cab,
        .faint = 0x6b7383,
        .accent = 0x56b4e9,
        .onAccent = 0x10161c,
        .success = 0x5cc689,
        .warning = 0xe9a23b,
        .error = 0xf0758f,
        .categories = {0x56b4e9, 0x5cc689, 0x4cc9c0, 0xa995f5, 0xe9a23b, 0xe8718d},
        .seriesColors = {0x56b4e9, 0xe9a23b, 0x3fbf94, 0xd98cb8, 0xefe45c, 0x7d82f0, 0xe8683a, 0xc3c9d4},
    };
}

Colors lightColors() {
    return {
        .dark = false,
        .canvas = 0xeef0f4,
        .panel = 0xfafbfc,
        .raised = 0xffffff,
        .stripe = 0xf2f4f7,
        .hover = 0xebeef3,
        .selection = 0xd8e9f8,
        .border = 0xcfd5de,
        .divider = 0xdce0e7,
        .grid = 0xd9dde5,
        .text = 0x1c222b,
        .muted = 0x5b6575,
        .faint = 0x8c95a4,
        .accent = 0x0b6fb8,
        .onAccent = 0xffffff,
        .success = 0x17804a,
        .warning = 0xa15f00,
        .error = 0xc4294d,
        .categories = {0x1583cf, 0x1f9a5b, 0x0f968d, 0x7656d6, 0xd1830f, 0xd2456a},
        .seriesColors = {0x0072b2, 0xd98e04, 0x009e73, 0xc2619b, 0x857a00, 0x4b3fc4, 0xc94a10, 0x566070},
    };
}

QColor Colors::density(double share) const {
    const auto mix = [](const QColor& from, const QColor& to, double part) {
        const auto channel = [part](int a, int b) { return static_cast<int>(a + (b - a) * part); };
        return QColor(channel(from.red(), to.red()), channel(from.green(), to.green()),
                      channel(from.blue(), to.blue()));
    };
    constexpr double middle = 0.6;
    return share < middle ? mix(mix(panel, series(0), dark ? 0.34 : 0.28), series(0), share / middle)
                          : mix(series(0), dark ? series(4) : text, (share - middle) / (1 - middle));
}

QColor withAlpha(QColor color, float alpha) {
    color.setAlphaF(alpha);
    return color;
}

} // namespace millrace
