// Parquet fixes a file's columns before its first row. Whenever they change, a new part begins, and the
// parts are joined at the end.
#include "pipeline/formats/field_name.h"
#include "pipeline/formats/writing/parquet_part.h"
#include "pipeline/formats/writing/row_writer.h"

#include <fmt/ranges.h>

#include <bit>
#include <unordered_map>

namespace millrace {
namespace {

constexpr int64_t rowGroupRows = 122'880;
constexpr size_t rowGroupBytes = 64 << 20;

bool isExactAsFloat(int64_t value) {
    const uint64_t size = value < 0 ? 0 - static_cast<uint64_t>(value) : value;
    return size == 0 || std::bit_width(size >> std::countr_zero(size)) <= 53;
}

/// What has been seen of one column.
struct Seen {
    Field field;
    bool hasValues = false;
    bool beyondFloat = false; ///< An integer that no float equals.
    bool mixed = false;

    void add(const HostColumn& column) {
        bool any = false;
        for (int32_t row = 0; row < column.rows && column.type != Type::Null; ++row) {
            if (column.isNull(row))
                continue;
            any = true;
            beyondFloat = beyondFloat || (column.type == Type::Int64 && !isExactAsFloat(column.integer(row)));
        }
        if (!hasValues && column.type != Type::Null) {
            field.type = column.type;
        } else if (any && field.type != column.type) {
            mixed = !isNumber(field.type) || !isNumber(column.type) || beyondFloat;
            field.type = mixed ? Type::String : Type::Float64;
        }
        hasValues = hasValues || any;
    }
};

class ParquetWriter final : public RowWriter {
public:
    ParquetWriter(const std::filesystem::path& path, const Patience& patience)
        : file_(path, patience),
          stem_(isStream(path) ? std::filesystem::temp_directory_path() / "millrace" : path) {}

    void write(const HostTable& table) override {
        for (const HostColumn& column : table.columns) {
            const auto [place, isNew] = places_.try_emplace(column.name, seen_.size());
            if (isNew)
                seen_.push_back({{column.name}});
            seen_[place->second].add(column);
            pendingBytes_ +=
                table.rows > 0 ? sizeof column + column.bytes.size() + 8 * size_t(table.rows) : 0;
        }
        if (table.rows == 0)
            return;
        pending_.push_back(table);
        pendingRows_ += table.rows;
        if (pendingRows_ >= rowGroupRows || pendingBytes_ >= rowGroupBytes)
            naming([&] { flush(); });
    }

    void close() override {
        naming([&] {
            flush();
            if (parts_.size() > 1)
                join();
        });
        parts_.front()->copyTo(file_);
        parts_.clear();
        file_.close();
    }

    std::string warning() const override {
        std::vector<std::string> names;
        for (const Seen& column : seen_)
            if (column.mixed)
                names.push_back(column.field.name);
        if (names.empty())
            return {};
        return fmt::format("No one Parquet type holds every value of these columns, so they are text: {}.",
                           fmt::join(names, ", "));
    }

private:
    void flush() {
        std::vector<Field> fields;
        fields.reserve(seen_.size());
        for (const Seen& column : seen_)
            fields.push_back(column.field);
        // Readers refuse a file with no columns.
        if (fields.empty())
            fields.push_back({std::string(bareValueName)});
        if (parts_.empty() || parts_.back()->fields() != fields)
            parts_.push_back(std::make_unique<ParquetPart>(stem_, std::move(fields)));
        if (!pending_.empty())
            parts_.back()->write(pending_);
        pending_.clear();
        pendingRows_ = 0;
        pendingBytes_ = 0;
    }

    void join() {
        auto whole = std::make_unique<ParquetPart>(stem_, parts_.back()->fields());
        for (std::unique_ptr<ParquetPart>& part : parts_) {
            part->forEachRowGroup([&](const HostTable& table) { whole->write({&table, 1}); });
            part.reset();
        }
        parts_.clear();
        parts_.push_back(std::move(whole));
    }

    void naming(const std::function<void()>& work) const {
        try {
            work();
        } catch (const std::exception& error) {
            throw std::runtime_error(
                fmt::format("Cannot write {}: {}.", file_.path().string(), error.what()));
        }
    }

    OutputFile file_;
    std::filesystem::path stem_;
    std::vector<Seen> seen_;
    std::unordered_map<std::string, size_t> places_; ///< In `seen_`.
    std::vector<HostTable> pending_;
    int64_t pendingRows_ = 0;
    size_t pendingBytes_ = 0;
    std::vector<std::unique_ptr<ParquetPart>> parts_;
};

} // namespace

std::unique_ptr<RowWriter> makeParquetWriter(const std::filesystem::path& path, const Patience& patience) {
    return std::make_unique<ParquetWriter>(path, patience);
}

} // namespace millrace
