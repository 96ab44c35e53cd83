// CSV as RFC 4180 has it, with LF line ends. Null is an empty field, and an empty string is "".
#include "pipeline/formats/writing/output_file.h"
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/text/tensor_text.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace millrace {
namespace {

namespace fs = std::filesystem;

constexpr size_t bytesAtOnce = 1 << 20;

void appendQuoted(std::string& text, std::string_view value) {
    text += '"';
    for (const char byte : value)
        text.append(byte == '"' ? 2 : 1, byte);
    text += '"';
}

void appendField(std::string& text, std::string_view value) {
    const auto needsQuotes = [](char byte) {
        return byte == ',' || byte == '"' || byte == '\r' || byte == '\n';
    };
    if (!value.empty() && std::ranges::none_of(value, needsQuotes))
        text += value;
    else
        appendQuoted(text, value);
}

/// A number with a sign is not a formula.
bool readsAsFormula(std::string_view value) {
    if (value.starts_with('\t') || value.starts_with('\r'))
        return true;
    value.remove_prefix(std::min(value.find_first_not_of(" \n"), value.size()));
    if (!value.starts_with('-') && !value.starts_with('+'))
        return value.starts_with('=') || value.starts_with('@');
    double number = 0;
    return value.find_first_not_of("0123456789.eE+-") != std::string_view::npos ||
           (value.size() > 1 && std::from_chars(value.begin() + 1, value.end(), number).ptr != value.end());
}

void appendText(std::string& text, std::string_view value, bool forSpreadsheet) {
    // Where a spreadsheet splits at semicolons or tabs, what follows one of those would start a cell.
    if (forSpreadsheet && (readsAsFormula(value) || value.find_first_of(";\t") != std::string_view::npos))
        appendQuoted(text, readsAsFormula(value) ? "'" + std::string(value) : std::string(value));
    else
        appendField(text, value);
}

void appendCell(std::string& text, const HostColumn& column, int32_t row, bool forSpreadsheet) {
    if (column.isNull(row))
        return;
    if (column.type == Type::String || column.type == Type::List)
        appendText(text, column.text(row), forSpreadsheet);
    else if (column.type == Type::Tensor)
        appendText(text, tensorJson(column.text(row)), forSpreadsheet);
    else if (column.type == Type::Int64)
        text += fmt::format_int(column.integer(row)).c_str();
    else if (column.type == Type::Float64 && std::isfinite(column.real(row)))
        appendReal(text, column.real(row));
    else
        appendText(text, formatValue(column.value(row)), forSpreadsheet);
}

class CsvWriter final : public RowWriter {
public:
    CsvWriter(const fs::path& path, bool holdBack, bool forSpreadsheet, const Patience& patience)
        : path_(path), patience_(patience), forSpreadsheet_(forSpreadsheet), stream_(isStream(path)),
          heldBack_(stream_ && holdBack),
          file_(heldBack_ ? makeDraft(fs::temp_directory_path() / "millrace") : path, patience) {}

    ~CsvWriter() override {
        std::error_code ignored;
        if (heldBack_)
            fs::remove(file_.path(), ignored);
    }

    void write(const HostTable& table) override {
        const bool fixed = headerColumns_ && stream_ && !heldBack_;
        std::unordered_map<std::string_view, const HostColumn*> byName;
        for (const HostColumn& column : table.columns) {
            byName[column.name] = &column;
            if (known_.insert(column.name).second)
                (fixed ? leftOut_ : names_).push_back(column.name);
        }
        if (table.rows == 0 || names_.empty())
            return;
        std::string text = headerColumns_ ? "" : header();
        headerColumns_ = headerColumns_.value_or(names_.size());
        std::vector<const HostColumn*> columns;
        columns.reserve(names_.size());
        for (const std::string& name : names_)
            columns.push_back(byName[name]);
        for (int32_t row = 0; row < table.rows; ++row) {
            for (const HostColumn* column : columns) {
                if (column != nullptr)
                    appendCell(text, *column, row, forSpreadsheet_);
                text += ',';
            }
            text.back() = '\n';
            if (text.size() >= bytesAtOnce) {
                file_.write(text);
                text.clear();
            }
        }
        file_.write(text);
    }

    void close() override {
        if (!headerColumns_ && !names_.empty())
            file_.write(header());
        file_.close();
        if (heldBack_) {
            copyPadded(OutputFile(path_, patience_));
        } else if (headerColumns_.value_or(names_.size()) != names_.size()) {
            const fs::path target = fs::canonical(path_);
            const fs::path draft = makeDraft(target);
            copyPadded(OutputFile(draft));
            fs::permissions(draft, fs::status(target).permissions());
            fs::rename(draft, target);
        }
    }

    std::string warning() const override {
        if (leftOut_.empty())
            return {};
        return fmt::format(
            "These columns appeared after the CSV header went out, and are not written: {}. Name them "
            "in a Compute stage's keep, or write to a file.",
            fmt::join(leftOut_, ", "));
    }

private:
    std::string header() const {
        std::string text = forSpreadsheet_ ? "\xEF\xBB\xBF" : "";
        for (const std::string& name : names_) {
            appendText(text, name, forSpreadsheet_);
            text += ',';
        }
        text.back() = '\n';
        return text;
    }

    /// Copies what was written, with the final header and with every row as wide as that.
    void copyPadded(OutputFile target) const {
        std::ifstream source(file_.path(), std::ios::binary);
        std::string text;
        std::string record;
        bool first = true;
        bool quoted = false;
        size_t fields = 1;
        for (std::string line; std::getline(source, line);) {
            for (const char byte : line) {
                quoted = quoted != (byte == '"');
                fields += byte == ',' && !quoted ? 1 : 0;
            }
            record += line;
            record.append(quoted ? 0 : names_.size() - std::exchange(fields, 1), ',') += '\n';
            if (quoted)
                continue;
            text += std::exchange(first, false) ? header() : record;
            record.clear();
            if (text.size() < bytesAtOnce)
                continue;
            target.write(text);
            text.clear();
        }
        if (!source.eof())
            throw std::runtime_error(
                fmt::format("Cannot read {} back to complete it.", file_.path().string()));
        target.write(text);
        target.close();
    }

    fs::path path_;
    Patience patience_;
    bool forSpreadsheet_;
    bool stream_;
    bool heldBack_;
    OutputFile file_;
    std::vector<std::string> names_;
    std::vector<std::string> leftOut_;
    std::unordered_set<std::string> known_; ///< Both of the above.
    std::optional<size_t> headerColumns_;   ///< Once the header is written.
};

} // namespace

std::unique_ptr<RowWriter> makeCsvWriter(const fs::path& path, bool holdBack, bool forSpreadsheet,
                                         const Patience& patience) {
    return std::make_unique<CsvWriter>(path, holdBack, forSpreadsheet, patience);
}

} // namespace millrace
