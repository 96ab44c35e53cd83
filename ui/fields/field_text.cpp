#include "ui/fields/field_text.h"

#include "pipeline/formats/reading/datum_text.h"
#include "pipeline/formats/schema.h"
#include "ui/panels/figures.h"

#include <QLocale>

namespace millrace {
namespace {

QString named(std::string_view name) {
    return QString::fromUtf8(name);
}

} // namespace

QString FieldText::share(int64_t part, int64_t whole) {
    const int percent =
        whole == 0 ? 0 : qRound(100.0 * static_cast<double>(part) / static_cast<double>(whole));
    if (percent == 0 && part > 0)
        return tr("<1%");
    return percent == 100 && part < whole ? tr(">99%") : tr("%1%").arg(percent);
}

QString FieldText::kinds(const FieldProfile& field) {
    if (field.kinds.size() <= 1)
        return named(kindName(field.kinds.empty() ? DatumKind::Null : field.kinds.front().kind));
    QStringList parts;
    for (const auto& [kind, count] : field.kinds)
        parts << named(kindName(kind)) + ' ' + share(count, field.messages - field.nulls);
    return parts.join(", ");
}

QString FieldText::range(const FieldProfile& field) {
    const QString least = QString::fromStdString(field.least);
    const QString span = field.least == field.greatest
                             ? least
                             : tr("%1 to %2").arg(least, QString::fromStdString(field.greatest));
    return field.measuresLength ? tr("length %1").arg(span) : span;
}

QString FieldText::distinct(const FieldProfile& field) {
    return field.distinctExact ? QLocale().toString(qint64{field.distinct})
                               : "≈ " + countText(field.distinct);
}

QStringList FieldText::top(const FieldProfile& field) {
    if (field.top.empty() || (field.top.front().count == 1 && field.top.size() > 1))
        return field.kinds.empty() ? QStringList() : QStringList(tr("none stands out"));
    QStringList entries;
    for (const auto& [text, count] : field.top)
        entries << tr("%1 (%2)").arg(QString::fromStdString(text),
                                     field.topExact ? share(count, field.messages)
                                                    : tr("≥ %1 times").arg(countText(count)));
    return entries;
}

QString FieldText::change(const FieldChange& change) {
    const QString place = tr("partition %1, offset %2").arg(change.first.partition).arg(change.first.offset);
    const QString from = named(kindName(change.from));
    const QString to = named(kindName(change.to));
    switch (change.kind) {
    case FieldChange::Appears: return tr("appears at %1").arg(place);
    case FieldChange::Vanishes: return tr("vanishes at %1").arg(place);
    case FieldChange::ChangesType: return tr("%1 → %2 at %3").arg(from, to, place);
    case FieldChange::MixesTypes: break;
    }
    return tr("also %1, as at %2").arg(to, place);
}

QString FieldText::summary(const Profile& profile) {
    if (profile.messages == 0)
        return {};
    const QString count = countText(profile.messages);
    QStringList parts(profile.messages == 1 ? tr("1 message") : tr("%1 messages").arg(count));
    if (profile.skipped > 0)
        parts =
            QStringList(tr("%1 of %2 messages").arg(count, countText(profile.messages + profile.skipped)));
    for (const auto& [encoding, messages] : profile.encodings)
        parts << named(encodingName(encoding)) +
                     (messages == profile.messages ? "" : ' ' + share(messages, profile.messages));
    if (profile.fieldsLeftOut)
        parts << tr("the first %L1 fields").arg(Schema::maxListed);
    return parts.join(" · ");
}

} // namespace millrace
