#include "pipeline/stages/tensor/tensor_params.h"

#include "pipeline/images/picture.h"
#include "pipeline/kafka/security/small_file.h"
#include "pipeline/models/labels.h"
#include "pipeline/stages/text/learned_columns.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace millrace {

void failOnceRead(const Planning& planning, const std::string& param, const std::string& message) {
    if (planning.input().unread())
        throw NotYetKnown();
    planning.fail(param, message);
}

ParamType choiceParam(std::string name, std::string label, std::string help, const TextList& choices,
                      bool advanced) {
    return {.name = std::move(name),
            .label = std::move(label),
            .kind = ParamKind::Choice,
            .help = std::move(help),
            .fallback = choices[0],
            .choices = choices,
            .advanced = advanced};
}

ParamType tensorParam(std::string name, std::string label, std::string help) {
    return {.name = std::move(name),
            .label = std::move(label),
            .kind = ParamKind::Expression,
            .help = std::move(help),
            .example = "the latest above",
            .advanced = true};
}

ParamType asParam(std::string fallback) {
    return {
        .name = "as",
        .label = "As",
        .help =
            "The column for the result. One that starts with _ is not shown or written unless it is named.",
        .example = std::move(fallback),
        .advanced = true};
}

ParamType labelsParam(std::string help) {
    return {.name = "labels",
            .label = "Labels",
            .kind = ParamKind::InputPath,
            .help = std::move(help) +
                    " It has a name on each line, lines such as 3,cat, or a JSON array or object.",
            .example = "the model's own"};
}

TensorFacts plannedTensor(Planning& planning, const std::string& param, const std::string& wanted,
                          const TensorTest& suits) {
    const std::vector<const TensorFacts*> known = knownTensors(planning.input());
    auto found = std::ranges::find_if(known, [&](const TensorFacts* facts) { return suits(*facts); });
    if (planning.has(param)) {
        const Expr named = planning.expression(param).expr;
        const Type type = typeOf(named, planning.scope());
        found =
            std::ranges::find(known, named.kind == Expr::Kind::Column ? named.name : "", &TensorFacts::name);
        if (found == known.end() || !suits(**found))
            failOnceRead(planning, param,
                         fmt::format("This stage needs {}, but {} is {}.", wanted, planning.text(param),
                                     found != known.end()   ? (*found)->type.text()
                                     : type == Type::Tensor ? "a tensor whose shape was lost in a stage above"
                                                            : std::string(typeName(type))));
    } else if (found == known.end()) {
        failOnceRead(planning, "",
                     fmt::format("This stage needs {}, but its input has {}.", wanted,
                                 known.empty() ? "no tensor"
                                               : fmt::format("{}, which is {}", known[0]->name,
                                                             known[0]->type.text())));
    }
    planning.scope()(Expr::column((*found)->name));
    return **found;
}

std::string plannedName(Planning& planning, const std::string& param, const std::string& usual) {
    return planning.has(param) ? planning.text(param) : usual;
}

NamedExpr plannedEncoded(Planning& planning, const std::string& param) {
    const Shape& input = planning.input();
    const auto hasPictures = [&](const Field& field) {
        return std::ranges::any_of(samplesOf(input, Expr::column(field.name)), EncodedPicture::recognises);
    };
    auto found = std::ranges::find_if(input.columns, hasPictures);
    if (found == input.columns.end())
        found = std::ranges::find(input.columns, Type::Bytes, &Field::type);
    if (!planning.has(param) && found == input.columns.end())
        failOnceRead(
            planning, param,
            "The first messages have no JPEG or PNG, as bytes or in base64. Name the field that has them.");
    NamedExpr chosen =
        planning.has(param) ? planning.expression(param) : NamedExpr{found->name, Expr::column(found->name)};
    const Type type = typeOf(chosen.expr, planning.scope());
    if (type != Type::Bytes && type != Type::String && type != Type::Null)
        planning.fail(param, fmt::format("An image is bytes, or text in base64, but {} is {}.", chosen.name,
                                         typeName(type)));
    return chosen;
}

std::shared_ptr<const TextList> plannedLabels(Planning& planning, std::shared_ptr<const TextList> known) {
    if (!planning.has("labels"))
        return known;
    std::string lead;
    try {
        const std::string text = kafka::readSmallFile(planning.path("labels"), 16 << 20);
        lead = fmt::format("Cannot take labels from {}. ", planning.text("labels"));
        return std::make_shared<const TextList>(parseLabels(text));
    } catch (const std::invalid_argument& error) {
        planning.fail("labels", lead + error.what());
    }
}

double plannedNumber(const Planning& planning, const std::string& param, double least, double most) {
    double value = 0;
    const std::string text = planning.text(param);
    std::from_chars(text.data(), text.data() + text.size(), value);
    value = planning.number(param).value_or(value);
    if (value < least || value > most)
        planning.fail(param, fmt::format("{} must be from {} to {}, not {}.", param, least, most, text));
    return value;
}

std::string textOr(const StageSpec& spec, const std::string& param, const std::string& otherwise) {
    return spec.text(param).empty() ? otherwise : spec.text(param);
}

Table operandOf(const Table& rows, const TensorFacts& facts) {
    const Column* column = rows.find(facts.name);
    if (column == nullptr)
        throw std::logic_error("A stage lost its column " + facts.name);
    return {rows.rows, {*column}};
}

void hide(Shape& shape, const std::string& name) {
    if (const auto shown = std::ranges::find(shape.columns, name, &Field::name);
        shown != shape.columns.end()) {
        shape.hidden.push_back(*shown);
        shape.columns.erase(shown);
    }
}

std::string sizesText(const TensorType& type) {
    return fmt::format("{}", fmt::join(type.dims, " × "));
}

} // namespace millrace
