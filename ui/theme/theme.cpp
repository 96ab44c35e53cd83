#include "ui/theme/theme.h"

#include "ui/theme/desktop_scheme.h"
#include "ui/theme/icons.h"
#include "ui/theme/large_type.h"

#include <QApplication>
#include <QDBusConnection>
#include <QFile>
#include <QMenu>
#include <QPointer>
#include <QProxyStyle>

namespace millrace {
namespace {

class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    QIcon standardIcon(StandardPixmap kind, const QStyleOption* option,
                       const QWidget* widget) const override {
        return kind == SP_LineEditClearButton ? icon("close")
                                              : QProxyStyle::standardIcon(kind, option, widget);
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* result) const override {
        switch (hint) {
        case SH_UnderlineShortcut: return qobject_cast<const QMenu*>(widget) != nullptr ? 1 : 0;
        // Some desktops ask for these: icons in another style, and a drag's first click taken as a choice.
        case SH_DialogButtonBox_ButtonsHaveIcons:
        case SH_ItemView_ActivateItemOnSingleClick: return 0;
        default: return QProxyStyle::styleHint(hint, option, widget, result);
        }
    }
};

QPalette paletteOf(const Colors& colors) {
    QPalette palette(colors.raised, colors.panel);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.faint);
    }
    palette.setColor(QPalette::Base, colors.raised);
    palette.setColor(QPalette::AlternateBase, colors.stripe);
    palette.setColor(QPalette::ToolTipBase, colors.raised);
    palette.setColor(QPalette::PlaceholderText, colors.faint);
    palette.setColor(QPalette::Highlight, colors.selection);
    palette.setColor(QPalette::Link, colors.accent);
    palette.setColor(QPalette::Mid, colors.border);
    return palette;
}

QString styleSheetOf(const Colors& colors) {
    QFile file(":/themes/widgets.qss");
    if (!file.open(QIODevice::ReadOnly))
        qFatal("The style sheet was not linked into the program");
    QString sheet = QString::fromUtf8(file.readAll());
    const std::pair<const char*, QColor> names[] = {
        {"panel", colors.panel},     {"raised", colors.raised},       {"stripe", colors.stripe},
        {"hover", colors.hover},     {"selection", colors.selection}, {"border", colors.border},
        {"divider", colors.divider}, {"text", colors.text},           {"muted", colors.muted},
        {"faint", colors.faint},     {"accent", colors.accent},       {"onAccent", colors.onAccent},
        {"success", colors.success}, {"warning", colors.warning},     {"error", colors.error},
        {"canvas", colors.canvas},
    };
    for (const auto& [name, color] : names)
        sheet.replace(QString("@") + name, color.name());
    return sheet;
}

} // namespace

Theme::Theme(QObject* parent)
    : QObject(parent), systemDark_(QApplication::palette().window().color().lightness() < 128) {
    QApplication::setStyle(new Style);
    QApplication::setFont(font(TextStyle::Body));
    // Without an address, D-Bus would launch a daemon of its own.
    if (QApplication::platformName() == "offscreen" ||
        qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS"))
        return;
    connect(new DesktopScheme(QDBusConnection::sessionBus(), this), &DesktopScheme::reported, this,
            [this](bool dark) {
                systemDark_ = dark;
                refresh();
            });
}

Theme& Theme::instance() {
    static QPointer<Theme> theme;
    if (theme.isNull()) {
        theme = new Theme(qApp);
        theme->apply();
    }
    return *theme;
}

QFont Theme::font(TextStyle style) {
    const bool code = style == TextStyle::Code || style == TextStyle::SmallCode;
    QFont font;
    font.setFamilies(code ? QStringList{"JetBrains Mono", "DejaVu Sans Mono", "monospace"}
                          : QStringList{"Inter", "Noto Sans", "DejaVu Sans", "sans-serif"});
    font.setStyleHint(code ? QFont::Monospace : QFont::SansSerif);
    // Shaping would join `<>` into one sign, and costs most of the time that a live table takes to draw.
    if (code)
        font.setStyleStrategy(QFont::PreferNoShaping);
    font.setHintingPreference(QFont::PreferVerticalHinting);
    switch (style) {
    case TextStyle::Title: font.setPixelSize(15); break;
    case TextStyle::Body:
    case TextStyle::Strong: font.setPixelSize(13); break;
    case TextStyle::Code: font.setPixelSize(12); break;
    case TextStyle::Small:
    case TextStyle::SmallCode: font.setPixelSize(11); break;
    case TextStyle::Caption: font.setPixelSize(10); break;
    }
    font.setPixelSize(typeSize(font.pixelSize()));
    const bool bold = style == TextStyle::Strong || style == TextStyle::Title || style == TextStyle::Caption;
    font.setWeight(bold ? QFont::DemiBold : QFont::Normal);
    return font;
}

void Theme::setMode(Mode mode) {
    mode_ = mode;
    refresh();
}

bool Theme::wantsDark() const {
    return mode_ == Mode::System ? systemDark_ : mode_ == Mode::Dark;
}

void Theme::refresh() {
    if (wantsDark() != colors_.dark)
        apply();
}

void Theme::apply() {
    colors_ = wantsDark() ? darkColors() : lightColors();
    QApplication::setPalette(paletteOf(colors_));
    qApp->setStyleSheet(styleSheetOf(colors_));
    Q_EMIT changed();
}

void setRole(QWidget* widget, const char* role) {
    if (widget->property("role").toString() == role)
        return;
    widget->setProperty("role", QString(role));
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

} // namespace millrace
