#pragma once

#include "kernels/host_table.h"
#include "pipeline/formats/writing/output_file.h"

#include <functional>
#include <memory>
#include <span>

namespace millrace {

/// A Parquet file of fixed, flat columns. It has no name, so nothing is left of it if the program dies.
class ParquetPart {
public:
    /// Takes its room in the folder of `stem`.
    ParquetPart(const std::filesystem::path& stem, std::vector<Field> fields);
    ~ParquetPart();

    const std::vector<Field>& fields() const { return fields_; }
    /// Makes one row group of them all. A column that a table lacks is null there. One of another type is
    /// converted, to float64 or to text.
    void write(std::span<const HostTable> tables);

    /// After either of these, nothing more can be written.
    void forEachRowGroup(const std::function<void(const HostTable&)>& visit);
    void copyTo(OutputFile& target);

private:
    struct Files;

    std::vector<Field> fields_;
    std::unique_ptr<Files> files_;
};

} // namespace millrace
