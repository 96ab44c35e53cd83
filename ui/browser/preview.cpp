#include "ui/browser/preview.h"

#include "pipeline/formats/field_name.h"
#include "pipeline/formats/readable_text.h"
#include "pipeline/formats/reading/datum_text.h"
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/images/picture.h"
#include "ui/panels/figures.h"

#include <QCoreApplication>
#include <QDateTime>
#include <QLocale>

namespace millrace {
namespace {

struct Words {
    Q_DECLARE_TR_FUNCTIONS(Preview)
};

/// Would break the line, or turn the text after it round.
bool disturbs(QChar character) {
    const char16_t code = character.unicode();
    return character.category() == QChar::Other_Control || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/// Stops soon after `text` is longer than a preview.
void appendStart(std::string& text, Datum value) {
    constexpr size_t enough = previewBytes + 4;
    const bool isObject = value.kind() == DatumKind::Object;
    if (value.kind() == DatumKind::String) {
        appendJsonString(text, textStart(value.text(), enough));
    } else if (value.kind() == DatumKind::Bytes) {
        text += "<" + hexPreview(value.text()).toStdString() + ">";
    } else if (value.kind() == DatumKind::Decimal) {
        text += value.text().substr(0, enough);
    } else if (!isObject && value.kind() != DatumKind::List) {
        text += displayText(value);
    } else {
        text += isObject ? '{' : '[';
        const char* separator = "";
        for (const Datum inner : value) {
            if (text.size() > previewBytes)
                return;
            text += std::exchange(separator, ",");
            if (isObject) {
                appendJsonString(text, textStart(inner.key(), enough));
                text += ':';
            }
            appendStart(text, inner);
        }
        text += isObject ? '}' : ']';
    }
}

Tone toneOf(DatumKind kind) {
    switch (kind) {
    case DatumKind::Null: return Tone::Absent;
    case DatumKind::Bool:
    case DatumKind::Timestamp: return Tone::Word;
    case DatumKind::Integer:
    case DatumKind::Real:
    case DatumKind::Decimal: return Tone::Number;
    case DatumKind::String: return Tone::String;
    case DatumKind::Bytes: return Tone::Bytes;
    default: return Tone::Plain;
    }
}

} // namespace

QString linePreview(std::string_view bytes) {
    const std::string_view start = textStart(bytes, previewBytes);
    QString line;
    for (const QChar character : QString::fromStdString(readableText(start))) {
        if (!disturbs(character))
            line += character;
        else if (const qsizetype usual = QStringView(u"\n\r\t").indexOf(character); usual >= 0)
            line += QString('\\') + "nrt"[usual];
        else
            line += QString::asprintf("\\u%04x", character.unicode());
    }
    return start.size() < bytes.size() ? line + "…" : line;
}

QString hexPreview(std::string_view bytes) {
    const std::string_view start = bytes.substr(0, previewBytes / 3);
    const QString hex = QByteArrayView(start).toByteArray().toHex(' ');
    return start.size() < bytes.size() ? hex + "…" : hex;
}

TextCell typedCell(Datum value) {
    if (value.kind() == DatumKind::Bytes)
        return {value.text().empty() ? Words::tr("no bytes") : hexPreview(value.text()),
                value.text().empty() ? Tone::Absent : Tone::Bytes};
    std::string text;
    appendStart(text, value);
    return {linePreview(text), toneOf(value.kind())};
}

TextCell plainCell(Datum value) {
    const std::string_view text = value.text();
    if (value.kind() == DatumKind::String && !text.empty() && text.front() != ' ' && text.back() != ' ')
        return {linePreview(text)};
    TextCell cell = typedCell(value);
    if (cell.tone != Tone::Absent && cell.tone != Tone::Bytes)
        cell.tone = Tone::Plain;
    return cell;
}

TextCell readingCell(const Reading& reading, bool isKey) {
    if (reading.encoding == Encoding::Tombstone && isKey)
        return {Words::tr("null"), Tone::Absent, Words::tr("The message has no key.")};
    if (reading.encoding == Encoding::Tombstone)
        return {Words::tr("tombstone"), Tone::Tombstone,
                Words::tr("The value is null, which deletes the key from a compacted topic.")};
    if (reading.encoding == Encoding::Empty)
        return {Words::tr("empty"), Tone::Absent, Words::tr("Zero bytes, but not null.")};
    if (reading.root.kind() == DatumKind::Bytes && EncodedPicture::recognises(reading.root.text()))
        return {Words::tr("image, %1").arg(bytesText(static_cast<double>(reading.root.text().size()))),
                Tone::Bytes, Words::tr("Select the message to see it.")};
    // A line of CSV reads better than its columns.
    const auto line = reading.encoding == Encoding::Csv ? reading.root.find(bareValueName) : std::nullopt;
    TextCell cell = plainCell(line.value_or(reading.root));
    if (reading.fault)
        return {cell.text, Tone::Fault, QString::fromStdString(reading.fault->text())};
    return cell;
}

QString timeText(int64_t micros, bool withDate) {
    return QDateTime::fromMSecsSinceEpoch(micros / 1000, Qt::UTC)
        .toString(withDate ? u"yyyy-MM-dd HH:mm:ss.zzz" : u"HH:mm:ss.zzz");
}

QString exactCount(int64_t count) {
    return QLocale(QLocale::English).toString(static_cast<qlonglong>(count));
}

} // namespace millrace
