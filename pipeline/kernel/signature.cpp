#include "pipeline/kernel/signature.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

namespace millrace {
namespace {

using Role = KernelParam::Role;

/// With spaces in place of comments and strings, so that every place and line stays.
std::string onlyCode(std::string source) {
    static const RE2 other(R"re((?s)(//[^\n]*|/\*.*?(?:\*/|$)|"(?:[^"\\\n]|\\.)*"))re", RE2::Latin1);
    absl::string_view rest(source);
    for (absl::string_view found; RE2::FindAndConsume(&rest, other, &found);) {
        const auto first = source.begin() + (found.data() - source.data());
        std::replace_if(first, first + std::ssize(found), [](char letter) { return letter != '\n'; }, ' ');
    }
    return source;
}

int lineAt(const std::string& code, size_t place) {
    return 1 + static_cast<int>(std::count(code.begin(), code.begin() + static_cast<ptrdiff_t>(place), '\n'));
}

KernelParam parseParam(const std::string& text, int line) {
    static const RE2 form(R"(\s*([\w\s]+?)\s*(?:(\*)[\w\s]*?)?\b(\w+)\s*(\[\s*\])?\s*)", RE2::Latin1);
    static const RE2 constant(R"(\bconst\b)");
    static const RE2 spaces(R"(\s+)");
    static const std::map<std::string, Element> types{
        {"float", Element::Float32},  {"double", Element::Float64}, {"int", Element::Int32},
        {"longlong", Element::Int64}, {"long", Element::Int64},     {"unsignedchar", Element::UInt8},
        {"bool", Element::Bool}};
    KernelParam param;
    std::string type;
    std::string star;
    std::string brackets;
    if (!RE2::FullMatch(text, form, &type, &star, &param.name, &brackets))
        throw KernelError(line,
                          "A parameter must be a number or a pointer to numbers, such as const float* temp.");
    const bool readOnly = RE2::GlobalReplace(&type, constant, "") > 0;
    RE2::GlobalReplace(&type, spaces, "");
    if (!types.contains(type))
        throw KernelError(
            line, fmt::format("The type of {} must be float, double, int, long long, unsigned char or bool.",
                              param.name));
    param.element = types.at(type);
    param.role = !star.empty() || !brackets.empty() ? (readOnly ? Role::Input : Role::Output)
                 : param.name == "n"                ? Role::Rows
                                                    : Role::Value;
    return param;
}

void readRange(KernelParam& param, const std::string& comment, int line) {
    static const RE2 range(R"((-?[\d.]+(?:e-?\d+)?), from (-?[\d.]+(?:e-?\d+)?) to (-?[\d.]*\d(?:e-?\d+)?))",
                           RE2::Latin1);
    KernelParam read = param;
    if (!RE2::PartialMatch(comment, range, &read.usual, &read.least, &read.most))
        return;
    if (read.least >= read.most || read.usual < read.least || read.usual > read.most)
        throw KernelError(
            line, fmt::format("The range of {} must go upwards, and hold its first value.", param.name));
    param = read;
}

} // namespace

std::vector<KernelParam> parseSignature(const std::string& source) {
    static const RE2 head(
        R"(__global__\s+(?:(?:void|static|__launch_bounds__\s*\([^)]*\))\s*)+\w+\s*\(([^)]*)\))",
        RE2::Latin1);
    const std::string code = onlyCode(source);
    const size_t start = code.find("__global__");
    if (start == std::string::npos)
        throw KernelError(0, "The source has no kernel: no function is marked __global__.");
    if (const size_t second = code.find("__global__", start + 1); second != std::string::npos)
        throw KernelError(lineAt(code, second),
                          "A stage has only one kernel. Mark the functions that it calls __device__.");
    absl::string_view list;
    if (!RE2::PartialMatch(code, head, &list))
        throw KernelError(lineAt(code, start), "Write the kernel as __global__ void name(parameters).");

    std::vector<KernelParam> params;
    const auto end = static_cast<size_t>(list.data() - code.data()) + list.size();
    const auto wordFrom = [&](size_t place) {
        return std::min(code.find_first_not_of(" \t\r\n)", place), code.size());
    };
    for (size_t begin = wordFrom(end - list.size()); begin < end;) {
        const size_t comma = std::min(code.find(',', begin), end);
        const int line = lineAt(code, begin);
        KernelParam& param = params.emplace_back(parseParam(code.substr(begin, comma - begin), line));
        // Its comment stands anywhere before the next parameter, or else on the line of the last bracket.
        const size_t next = comma < end ? wordFrom(comma + 1) : std::min(code.find('\n', end), code.size());
        if (param.role == Role::Value)
            readRange(param, source.substr(begin, next - begin), line);
        begin = next;
    }
    for (const auto& [role, missing] : {std::pair(Role::Rows, "int n, the number of rows"),
                                        {Role::Output, "a column to write, such as float* out"}})
        if (std::ranges::count(params, role, &KernelParam::role) == 0)
            throw KernelError(lineAt(code, start),
                              fmt::format("The kernel needs a parameter for {}.", missing));
    return params;
}

} // namespace millrace
