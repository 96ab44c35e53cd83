#pragma once

#include "kernels/host_table.h"
#include "pipeline/formats/writing/output_file.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>

namespace millrace {

/// Writes tables to a file. Later tables may have more columns than earlier ones.
class RowWriter {
public:
    virtual ~RowWriter() = default;

    virtual void write(const HostTable& table) = 0;
    virtual void close() = 0;
    /// Waits until what was written would outlast this process. Only JSON lines and topics can promise that.
    virtual void deliver() { throw std::logic_error("This writer's rows are not safe until it is closed."); }
    /// For a writer whose rows arrive later: how many have, as of the last poll(), which throws if one
    /// cannot.
    virtual void poll() {}
    virtual std::optional<int64_t> confirmed() const { return std::nullopt; }
    /// Whether poll() has work to do soon, though no more rows may come.
    virtual bool hasChores() const { return false; }
    /// After a failure: keeps what can be kept, and says where the rows are if that is not where they belong.
    virtual std::string salvage() { return {}; }
    /// A sentence on anything that could not be written.
    virtual std::string warning() const { return {}; }
};

std::unique_ptr<RowWriter> makeJsonLinesWriter(const std::filesystem::path& path,
                                               const Patience& patience = {},
                                               OutputFile::Mode mode = OutputFile::Mode::Replace);

/// A column that appears after the header was written has the file rewritten: see PartedFile. A stream cannot
/// be: with `holdBack`, it gets everything at the end; without, such a column is left out.
/// With `forSpreadsheet`, text that would be taken for a formula gets an apostrophe in front, and the file
/// starts with the byte order mark that Excel tells UTF-8 by.
std::unique_ptr<RowWriter> makeCsvWriter(const std::filesystem::path& path, bool holdBack,
                                         bool forSpreadsheet = false, const Patience& patience = {});

/// The file can be read once it is closed. A column whose type changes gets a type that holds all of its
/// values exactly: float64 for integers and floats where that is so, and text otherwise.
std::unique_ptr<RowWriter> makeParquetWriter(const std::filesystem::path& path,
                                             const Patience& patience = {});

/// Writes the rows of one table as JSON objects.
class JsonRows {
public:
    explicit JsonRows(std::span<const HostColumn> columns);
    void append(std::string& text, int32_t row) const;

private:
    std::span<const HostColumn> columns_;
    std::vector<std::string> keys_;
};

/// The shortest text that reads back as the same finite number, and always as a float.
void appendReal(std::string& text, double value);
void appendJsonString(std::string& text, std::string_view value);

} // namespace millrace
