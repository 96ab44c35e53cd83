// CSV as RFC 4180 has it, with LF line ends. Null is an empty field, and an empty string is "".
#include "pipeline/formats/writing/parted_file.h"
#include "pipeline/formats/writing/row_writer.h"
#include "pipeline/text/tensor_text.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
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

/// Copies a file's rows, without its header, and adds `missing` empty fields to each.
void copyRows(const fs::path& part, size_t missing, OutputFile& target, const PartedFile::GoOn& goOn) {
    bool inHeader = true;
    bool quoted = false;
    std::string text;
    readBlocks(part, [&](std::string_view block) {
        goOn();
        text.clear();
        while (!block.empty() && (inHeader || missing > 0)) {
            const std::string_view line = block.substr(0, block.find('\n'));
            const bool broken = line.size() < block.size();
            for (size_t at = line.find('"'); at != std::string_view::npos; at = line.find('"', at + 1))
                quoted = !quoted;
            const bool endsRow = broken && !quoted;
            if (!inHeader)
                text.append(line).append(endsRow ? missing : 0, ',').append(broken ? 1 : 0, '\n');
            inHeader = inHeader && !endsRow;
            block.remove_prefix(line.size() + (broken ? 1 : 0));
        }
        target.write(text.empty() ? block : text);
    });
}

class CsvWriter final : public RowWriter {
public:
    CsvWriter(const fs::path& path, bool holdBack, bool forSpreadsheet, const Patience& patience)
        : patience_(patience), forSpreadsheet_(forSpreadsheet),
          parts_(holdBack || !isStream(path) ? std::make_unique<PartedFile>(path, ".csv", patience)
                                             : nullptr),
          file_(std::make_unique<OutputFile>(parts_ ? parts_->lastPart() : path, patience)) {}

    void write(const HostTable& table) override {
        const bool fixed = !widths_.empty() && !parts_;
        std::unordered_map<std::string_view, const HostColumn*> byName;
        for (const HostColumn& column : table.columns) {
            byName[column.name] = &column;
            if (known_.insert(column.name).second)
                (fixed ? leftOut_ : names_).push_back(column.name);
        }
        if (!widths_.empty() && widths_.back() < names_.size()) {
            file_->close();
            file_ = std::make_unique<OutputFile>(parts_->addPart(), patience_);
            writeHeader();
        }
        if (table.rows == 0 || names_.empty())
            return;
        if (widths_.empty())
            writeHeader();
        std::string text;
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
                file_->write(text);
                text.clear();
            }
        }
        file_->write(text);
    }

    void poll() override {
        if (!hasChores() || !parts_->mayJoin() || !parts_->tryToJoin(joining()))
            return;
        file_ = std::make_unique<OutputFile>(parts_->lastPart(), patience_, OutputFile::Mode::AppendLines);
        widths_ = {names_.size()};
    }

    void close() override {
        if (widths_.empty() && !names_.empty())
            writeHeader();
        file_->close();
        if (parts_)
            parts_->close(joining());
    }

    bool hasChores() const override { return parts_ && parts_->awaitsJoin(); }
    std::string salvage() override { return parts_ ? parts_->salvage() : ""; }

    std::string warning() const override {
        if (leftOut_.empty())
            return parts_ ? parts_->warning() : "";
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

    void writeHeader() {
        file_->write(header());
        widths_.push_back(names_.size());
    }

    PartedFile::Join joining() const {
        return [this](std::span<const fs::path> parts, const fs::path& path, const PartedFile::GoOn& goOn) {
            OutputFile whole(path);
            whole.write(header());
            for (size_t index = 0; index < parts.size(); ++index)
                copyRows(parts[index], names_.size() - widths_[index], whole, goOn);
            whole.close();
        };
    }

    Patience patience_;
    bool forSpreadsheet_;
    std::unique_ptr<PartedFile> parts_; ///< Null for a stream that takes rows as they come.
    std::unique_ptr<OutputFile> file_;
    std::vector<std::string> names_;
    std::vector<std::string> leftOut_;
    std::unordered_set<std::string> known_; ///< Both of the above.
    std::vector<size_t> widths_;            ///< Of each part that has its header.
};

} // namespace

std::unique_ptr<RowWriter> makeCsvWriter(const fs::path& path, bool holdBack, bool forSpreadsheet,
                                         const Patience& patience) {
    return std::make_unique<CsvWriter>(path, holdBack, forSpreadsheet, patience);
}

} // namespace millrace
