#include "ui/inspector/completion.h"

#include "pipeline/expr/catalogue.h"
#include "pipeline/expr/expr.h"

#include <QCoreApplication>
#include <QRegularExpression>

namespace millrace {
namespace {

/// A suggestion, and the name that typing is matched against.
struct Candidate {
    QString name;
    Suggestion suggestion;
    bool matchInside = false;
};

QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), qsizetype(text.size()));
}

bool isNamePart(QChar c) {
    return c.isLetterOrNumber() || c == '_' || c == '.';
}

/// The name around the cursor, with its quotes. Absent inside a string.
std::optional<TextRange> wordAt(const QString& text, int cursor) {
    TextRange word{0, cursor};
    QChar quote;
    for (int i = 0; i < cursor; ++i) {
        const QChar c = text[i];
        if (c == '\n' || c == quote)
            quote = {};
        else if (quote.isNull() && (c == '\'' || c == '"'))
            quote = c;
        if (quote != '"' && c != '"' && !isNamePart(c))
            word.begin = i + 1;
    }
    if (quote == '\'')
        return std::nullopt;
    if (const int close = int(text.indexOf('"', cursor));
        quote == '"' && close >= 0 && !text.mid(cursor, close - cursor).contains('\n'))
        word.end = close + 1;
    while (word.end < text.size() && isNamePart(text[word.end]))
        ++word.end;
    return word;
}

std::vector<Candidate> valuesOf(const ParamType& param, const Vocabulary& vocabulary) {
    QStringList values = param.kind == ParamKind::Topic ? vocabulary.topics : QStringList();
    for (const std::string& choice : param.choices)
        values << qt(choice);
    std::vector<Candidate> candidates;
    for (const QString& value : values)
        candidates.push_back({value, {value, value}, true});
    return candidates;
}

std::vector<Candidate> namesOf(const ParamType& param, const Vocabulary& vocabulary, bool columnsOnly,
                               bool hasBracket) {
    std::vector<Candidate> candidates;
    for (const Field& column : vocabulary.columns) {
        const QString spelling = qt(quoteName(column.name));
        candidates.push_back({qt(column.name), {spelling, spelling, qt(typeName(column.type))}, true});
    }
    if (columnsOnly)
        return candidates;
    const auto addFunctions = [&](std::span<const FunctionHelp> functions) {
        const auto first = std::ssize(candidates);
        for (const FunctionHelp& function : functions)
            candidates.push_back({qt(function.name),
                                  {qt(function.signature), qt(function.name) + (hasBracket ? "" : "("),
                                   qt(function.group).toLower(), qt(function.summary)}});
        // The short names are the common ones: `avg` before `arg_max`.
        std::ranges::stable_sort(candidates.begin() + first, candidates.end(), {},
                                 [](const Candidate& candidate) { return candidate.name.size(); });
    };
    if (param.kind == ParamKind::Aggregates)
        addFunctions(aggregateFunctions());
    if (param.kind == ParamKind::Moving)
        addFunctions(rollingFunctions());
    addFunctions(scalarFunctions());
    for (const std::string& keyword : sqlKeywords())
        candidates.push_back(
            {qt(keyword), {qt(keyword), qt(keyword), QCoreApplication::translate("Completion", "keyword")}});
    return candidates;
}

/// Fills in those that start with `typed`, and then those that contain it.
void rank(Completion& completion, const std::vector<Candidate>& candidates, const QString& typed,
          Prompt prompt) {
    const auto isTyped = [&](const Candidate& candidate) {
        return candidate.suggestion.text.compare(typed, Qt::CaseInsensitive) == 0;
    };
    // A finished word must not turn into a longer one at the next Enter or Tab.
    if (prompt == Prompt::Typing && std::ranges::any_of(candidates, isTyped))
        return;
    const QString name = QString(typed).remove('"');
    for (const Candidate& candidate : candidates)
        if (candidate.name.startsWith(name, Qt::CaseInsensitive))
            completion.suggestions.push_back(candidate.suggestion);
    completion.preselect = completion.preselect && !completion.suggestions.empty();
    for (const Candidate& candidate : candidates)
        if (candidate.matchInside && !candidate.name.startsWith(name, Qt::CaseInsensitive) &&
            candidate.name.contains(name, Qt::CaseInsensitive))
            completion.suggestions.push_back(candidate.suggestion);
}

} // namespace

bool takesColumns(const ParamType& param) {
    return param.kind == ParamKind::Expression || (param.isList() && param.kind <= ParamKind::Columns);
}

Completion complete(const ParamType& param, const Vocabulary& vocabulary, const QString& text, int cursor,
                    Prompt prompt) {
    if (!takesColumns(param)) {
        // Other values than these are allowed, so none is taken unless it is chosen.
        Completion completion{.replaces = {0, int(text.size())}};
        if (prompt != Prompt::Typing || !text.isEmpty())
            rank(completion, valuesOf(param, vocabulary),
                 prompt == Prompt::Browse ? QString() : text.trimmed(), prompt);
        return completion;
    }
    const std::optional<TextRange> word = wordAt(text, cursor);
    if (!word)
        return {};
    const QString typed = prompt == Prompt::Browse ? QString() : TextRange{word->begin, cursor}.of(text);
    static const QRegularExpression afterAs("\\bas\\s+\\z", QRegularExpression::CaseInsensitiveOption);
    if (prompt == Prompt::Typing && (typed.isEmpty() || typed[0].isDigit() || typed[0] == '.' ||
                                     word->end > cursor || text.left(word->begin).contains(afterAs)))
        return {};

    Completion completion{.replaces = *word, .preselect = prompt != Prompt::Browse};
    const bool columnsOnly =
        param.kind == ParamKind::Columns || (prompt == Prompt::Browse && !param.callsAggregates());
    rank(completion, namesOf(param, vocabulary, columnsOnly, text.mid(word->end).startsWith('(')), typed,
         prompt);
    return completion;
}

} // namespace millrace
