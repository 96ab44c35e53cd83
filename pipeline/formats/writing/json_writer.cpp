#include "pipeline/formats/writing/output_file.h"
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/text/tensor_text.h"
#include "pipeline/text/text.h"

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cmath>

namespace millrace {
namespace {

void appendJson(std::string& text, const HostColumn& column, int32_t row) {
    if (column.isNull(row) || (column.type == Type::Float64 && !std::isfinite(column.real(row)))) {
        text += "null";
        return;
    }
    switch (column.type) {
    case Type::Null: break;
    case Type::Bool: text += column.boolean(row) ? "true" : "false"; break;
    case Type::Int64: text += fmt::format_int(column.integer(row)).c_str(); break;
    case Type::Float64: appendReal(text, column.real(row)); break;
    case Type::Timestamp: appendJsonString(text, formatTimestamp(column.integer(row))); break;
    case Type::String: appendJsonString(text, column.text(row)); break;
    case Type::Bytes: appendJsonString(text, toBase64(column.text(row))); break;
    case Type::List: text += column.text(row); break;
    case Type::Tensor: text += tensorJson(column.text(row)); break;
    }
}

class JsonLinesWriter final : public RowWriter {
public:
    JsonLinesWriter(const std::filesystem::path& path, const Patience& patience, OutputFile::Mode mode)
        : mode_(mode), file_(path, patience, mode) {}

    void write(const HostTable& table) override {
        const JsonRows rows(table.columns);
        text_.clear();
        for (int32_t row = 0; row < table.rows; ++row) {
            rows.append(text_, row);
            text_ += '\n';
        }
        file_.write(text_);
    }

    void deliver() override { file_.sync(); }
    void close() override {
        // A file that is added to may be all that is left of offsets that are about to be committed.
        if (mode_ == OutputFile::Mode::AppendLines)
            file_.sync();
        file_.close();
    }

private:
    OutputFile::Mode mode_;
    OutputFile file_;
    std::string text_;
};

} // namespace

JsonRows::JsonRows(std::span<const HostColumn> columns) : columns_(columns) {
    for (const HostColumn& column : columns) {
        std::string& key = keys_.emplace_back(keys_.empty() ? "" : ",");
        appendJsonString(key, column.name);
        key += ':';
    }
}

void JsonRows::append(std::string& text, int32_t row) const {
    text += '{';
    for (size_t index = 0; index < keys_.size(); ++index) {
        text += keys_[index];
        appendJson(text, columns_[index], row);
    }
    text += '}';
}

void appendReal(std::string& text, double value) {
    std::array<char, 32> digits{};
    const std::string_view written(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
    text += written;
    if (written.find('.') == std::string::npos && written.find('e') == std::string::npos)
        text += ".0";
}

void appendJsonString(std::string& text, std::string_view value) {
    text += '"';
    size_t plain = 0;
    for (size_t index = 0; index < value.size(); ++index) {
        const auto byte = static_cast<unsigned char>(value[index]);
        if (byte >= 0x20 && byte != '"' && byte != '\\')
            continue;
        text.append(value, plain, index - plain);
        plain = index + 1;
        constexpr std::string_view named = "\"\\\n\r\t";
        if (const size_t place = named.find(value[index]); place != std::string_view::npos)
            text += {'\\', "\"\\nrt"[place]};
        else
            text += fmt::format("\\u{:04x}", byte);
    }
    text.append(value, plain) += '"';
}

std::unique_ptr<RowWriter> makeJsonLinesWriter(const std::filesystem::path& path, const Patience& patience,
                                               OutputFile::Mode mode) {
    return std::make_unique<JsonLinesWriter>(path, patience, mode);
}

} // namespace millrace
