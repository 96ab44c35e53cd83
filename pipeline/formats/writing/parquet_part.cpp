#include "pipeline/formats/writing/parquet_part.h"

#include "pipeline/formats/writing/disk.h"
#include "pipeline/text/text.h"

#include <arrow/io/file.h>
#include <parquet/column_reader.h>
#include <parquet/column_writer.h>
#include <parquet/file_reader.h>
#include <parquet/file_writer.h>

#include <algorithm>

namespace millrace {
namespace {

using parquet::LogicalType;
using parquet::schema::NodePtr;

NodePtr nodeOf(const Field& field) {
    const auto node = [&](std::shared_ptr<const LogicalType> logical, parquet::Type::type physical) {
        return parquet::schema::PrimitiveNode::Make(field.name, parquet::Repetition::OPTIONAL,
                                                    std::move(logical), physical);
    };
    switch (field.type) {
    case Type::Null: return node(LogicalType::Null(), parquet::Type::INT64);
    case Type::Bool: return node(LogicalType::None(), parquet::Type::BOOLEAN);
    case Type::Int64: return node(LogicalType::None(), parquet::Type::INT64);
    case Type::Float64: return node(LogicalType::None(), parquet::Type::DOUBLE);
    case Type::Timestamp:
        return node(LogicalType::Timestamp(true, LogicalType::TimeUnit::MICROS), parquet::Type::INT64);
    case Type::String: return node(LogicalType::String(), parquet::Type::BYTE_ARRAY);
    case Type::Bytes: return node(LogicalType::None(), parquet::Type::BYTE_ARRAY);
    case Type::List:
    case Type::Tensor: break;
    }
    return node(LogicalType::JSON(), parquet::Type::BYTE_ARRAY);
}

/// Calls `work` with Parquet's tag for the values of `type`.
template <class Work>
void withPhysical(Type type, Work work) {
    if (type == Type::Bool)
        work(parquet::BooleanType{});
    else if (type == Type::Float64)
        work(parquet::DoubleType{});
    else if (hasOffsets(type))
        work(parquet::ByteArrayType{});
    else
        work(parquet::Int64Type{});
}

/// `column`, which may be absent, as `rows` values of `type`.
HostColumn converted(const HostColumn* column, Type type, int32_t rows) {
    HostColumn result({}, type, rows);
    for (int32_t row = 0; row < rows; ++row) {
        if (column == nullptr || column->type == Type::Null || column->isNull(row))
            result.appendNull();
        else if (type == Type::Float64)
            result.appendReal(static_cast<double>(column->integer(row)));
        else
            result.appendText(formatValue(column->value(row)));
    }
    return result;
}

template <class Physical>
void writeColumn(parquet::ColumnWriter& writer, const HostColumn& column, Physical) {
    using Cell = typename Physical::c_type;
    std::vector<int16_t> present(column.rows);
    const auto cells = std::make_unique<Cell[]>(column.rows);
    for (int32_t row = 0, count = 0; row < column.rows; ++row) {
        if (column.type == Type::Null || column.isNull(row))
            continue;
        present[row] = 1;
        if constexpr (std::is_same_v<Cell, bool>)
            cells[count++] = column.boolean(row);
        else if constexpr (std::is_same_v<Cell, parquet::ByteArray>)
            cells[count++] = parquet::ByteArray(column.text(row));
        else
            cells[count++] = std::bit_cast<Cell>(column.words[row]);
    }
    static_cast<parquet::TypedColumnWriter<Physical>&>(writer).WriteBatch(column.rows, present.data(),
                                                                          nullptr, cells.get());
}

template <class Physical>
void readColumn(parquet::ColumnReader& reader, HostColumn& column, Physical) {
    using Cell = typename Physical::c_type;
    constexpr int64_t most = 4'096;
    std::vector<int16_t> present(most);
    const auto cells = std::make_unique<Cell[]>(most);
    while (reader.HasNext()) {
        int64_t values = 0;
        const int64_t rows = static_cast<parquet::TypedColumnReader<Physical>&>(reader).ReadBatch(
            most, present.data(), nullptr, cells.get(), &values);
        for (int64_t row = 0, count = 0; row < rows; ++row) {
            if (present[row] == 0)
                column.appendNull();
            else if constexpr (std::is_same_v<Cell, bool>)
                column.appendBool(cells[count++]);
            else if constexpr (std::is_same_v<Cell, parquet::ByteArray>)
                column.appendText(std::string_view(cells[count++]));
            else
                column.appendInteger(std::bit_cast<int64_t>(cells[count++]));
        }
    }
}

/// `column` may be absent.
void writeAs(Type type, parquet::ColumnWriter& writer, const HostColumn* column, int32_t rows) {
    withPhysical(type, [&](auto physical) {
        if (column != nullptr && column->type == type)
            writeColumn(writer, *column, physical);
        else
            writeColumn(writer, converted(column, type, rows), physical);
    });
}

template <class T>
T valueOf(arrow::Result<T> result) {
    if (!result.ok())
        throw parquet::ParquetException(result.status().ToString());
    return std::move(result).ValueUnsafe();
}

} // namespace

struct ParquetPart::Files {
    std::shared_ptr<arrow::io::FileOutputStream> out;
    std::unique_ptr<parquet::ParquetFileWriter> writer;
};

ParquetPart::ParquetPart(const std::filesystem::path& path, std::vector<Field> fields)
    : fields_(std::move(fields)), files_(std::make_unique<Files>()) {
    files_->out = valueOf(arrow::io::FileOutputStream::Open(path.string()));
    parquet::schema::NodeVector nodes;
    for (const Field& field : fields_)
        nodes.push_back(nodeOf(field));
    files_->writer = parquet::ParquetFileWriter::Open(
        files_->out,
        std::static_pointer_cast<parquet::schema::GroupNode>(
            parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes)),
        parquet::WriterProperties::Builder()
            .compression(parquet::Compression::SNAPPY)
            ->enable_page_checksum()
            ->build());
}

ParquetPart::~ParquetPart() = default;

void ParquetPart::write(std::span<const HostTable> tables) {
    parquet::RowGroupWriter* group = files_->writer->AppendRowGroup();
    for (size_t index = 0; index < fields_.size(); ++index) {
        const Field& field = fields_[index];
        parquet::ColumnWriter& writer = *group->NextColumn();
        for (const HostTable& table : tables) {
            const bool inPlace = index < table.columns.size() && table.columns[index].name == field.name;
            writeAs(field.type, writer, inPlace ? &table.columns[index] : table.find(field.name), table.rows);
        }
    }
    group->Close();
    startWriteBack(files_->out->file_descriptor());
}

void ParquetPart::append(const std::filesystem::path& path, std::span<const Field> fields,
                         const std::function<void()>& goOn) {
    const auto reader = parquet::ParquetFileReader::OpenFile(path.string());
    for (int number = 0; number < reader->metadata()->num_row_groups(); ++number) {
        const auto from = reader->RowGroup(number);
        const auto rows = static_cast<int32_t>(from->metadata()->num_rows());
        parquet::RowGroupWriter* to = files_->writer->AppendRowGroup();
        for (const Field& field : fields_) {
            goOn();
            HostColumn column;
            if (const auto had = std::ranges::find(fields, field.name, &Field::name); had != fields.end()) {
                column = HostColumn(had->name, had->type, rows);
                const auto values = from->Column(static_cast<int>(had - fields.begin()));
                withPhysical(had->type, [&](auto physical) { readColumn(*values, column, physical); });
                goOn();
            }
            writeAs(field.type, *to->NextColumn(), column.rows == rows ? &column : nullptr, rows);
        }
        to->Close();
        startWriteBack(files_->out->file_descriptor());
    }
}

void ParquetPart::close() {
    files_->writer->Close();
    if (const arrow::Status status = files_->out->Close(); !status.ok())
        throw parquet::ParquetException(status.ToString());
}

} // namespace millrace
