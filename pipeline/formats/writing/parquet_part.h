#pragma once

#include "kernels/host_table.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <span>

namespace millrace {

/// A Parquet file of fixed, flat columns, which can be read once it is closed.
class ParquetPart {
public:
    ParquetPart(const std::filesystem::path& path, std::vector<Field> fields);
    ~ParquetPart();

    // A column that the rows lack is null there. One of another type is converted, to float64 or to text.
    /// Makes one row group of them all.
    void write(std::span<const HostTable> tables);
    /// Adds the row groups of a closed part, which has `fields`. Calls `goOn` before each piece of work.
    void append(const std::filesystem::path& path, std::span<const Field> fields,
                const std::function<void()>& goOn);
    void close();

private:
    struct Files;

    std::vector<Field> fields_;
    std::unique_ptr<Files> files_;
};

} // namespace millrace
