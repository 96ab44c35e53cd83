#include "pipeline/formats/field_name.h"
#include "pipeline/formats/writing/parquet_part.h"
#include "pipeline/formats/writing/parted_file.h"
#include "pipeline/formats/writing/row_writer.h"

#include <fmt/ranges.h>

#include <bit>
#include <unordered_map>

namespace millrace {
namespace {

namespace fs = std::filesystem;

constexpr int64_t rowGroupRows = 122'880;
constexpr size_t rowGroupBytes = 32 << 20; ///< A stop may have one to write.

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
        : name_(outputName(path)), parts_(path, ".parquet", patience) {}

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
        writtenRows_ += table.rows;
        if (pendingRows_ >= rowGroupRows || pendingBytes_ >= rowGroupBytes)
            flush();
    }

    void poll() override {
        if (!hasChores() || !parts_.mayJoin())
            return;
        flush();
        closePart();
        std::unique_ptr<ParquetPart> whole;
        if (!parts_.tryToJoin(joining([&](std::unique_ptr<ParquetPart> made) { whole = std::move(made); })))
            return;
        part_ = std::move(whole);
        fieldsOfParts_ = {fields()};
        keptRows_ = 0;
    }

    void close() override {
        flush();
        closePart();
        parts_.close(joining([](const std::unique_ptr<ParquetPart>& whole) { whole->close(); }));
    }

    bool hasChores() const override {
        return parts_.awaitsJoin() || (part_ && parts_.wouldJoin() && fieldsOfParts_.back() != fields());
    }

    std::string salvage() override {
        std::string text = parts_.salvage();
        if (keptRows_ < writtenRows_)
            text += fmt::format("{}Parquet that is cut short cannot be read, so {}.", text.empty() ? "" : " ",
                                keptRows_ > 0 ? fmt::format("only the first {} rows are kept", keptRows_)
                                              : "no row is kept");
        return text;
    }

    std::string warning() const override {
        std::vector<std::string> names;
        for (const Seen& column : seen_)
            if (column.mixed)
                names.push_back(column.field.name);
        if (names.empty())
            return parts_.warning();
        return fmt::format("No one Parquet type holds every value of these columns, so they are text: {}.",
                           fmt::join(names, ", "));
    }

private:
    std::vector<Field> fields() const {
        std::vector<Field> fields;
        fields.reserve(seen_.size());
        for (const Seen& column : seen_)
            fields.push_back(column.field);
        // Readers refuse a file with no columns.
        if (fields.empty())
            fields.push_back({std::string(bareValueName)});
        return fields;
    }

    void flush() {
        const std::vector<Field> now = fields();
        const bool changed = fieldsOfParts_.empty() || fieldsOfParts_.back() != now;
        if (changed || (!part_ && !pending_.empty())) {
            closePart();
            const fs::path path = fieldsOfParts_.empty() ? parts_.lastPart() : parts_.addPart();
            onPart([&] { part_ = std::make_unique<ParquetPart>(path, now); });
            fieldsOfParts_.push_back(now);
        }
        if (!pending_.empty())
            onPart([&] { part_->write(pending_); });
        pending_.clear();
        pendingRows_ = 0;
        pendingBytes_ = 0;
    }

    void closePart() {
        if (!part_)
            return;
        onPart([&] { part_->close(); });
        part_.reset();
        keptRows_ = writtenRows_ - pendingRows_;
    }

    /// A part on which `work` fails is of no use.
    void onPart(const std::function<void()>& work) {
        try {
            naming(work);
        } catch (const std::runtime_error&) {
            part_.reset();
            parts_.dropLastPart();
            throw;
        }
    }

    PartedFile::Join joining(std::function<void(std::unique_ptr<ParquetPart>)> take) const {
        return [this, take = std::move(take)](std::span<const fs::path> parts, const fs::path& path,
                                              const PartedFile::GoOn& goOn) {
            naming([&] {
                auto whole = std::make_unique<ParquetPart>(path, fields());
                for (size_t index = 0; index < parts.size(); ++index)
                    whole->append(parts[index], fieldsOfParts_[index], goOn);
                take(std::move(whole));
            });
        };
    }

    void naming(const std::function<void()>& work) const {
        try {
            work();
        } catch (const std::runtime_error&) {
            throw;
        } catch (const std::exception& error) {
            throw std::runtime_error(fmt::format("Cannot write {}: {}.", name_, error.what()));
        }
    }

    std::string name_;
    PartedFile parts_;
    std::unique_ptr<ParquetPart> part_; ///< The last, while it is open.
    std::vector<std::vector<Field>> fieldsOfParts_;
    int64_t writtenRows_ = 0;
    int64_t keptRows_ = 0; ///< In parts that are closed.
    std::vector<Seen> seen_;
    std::unordered_map<std::string, size_t> places_; ///< In `seen_`.
    std::vector<HostTable> pending_;
    int64_t pendingRows_ = 0;
    size_t pendingBytes_ = 0;
};

} // namespace

std::unique_ptr<RowWriter> makeParquetWriter(const std::filesystem::path& path, const Patience& patience) {
    return std::make_unique<ParquetWriter>(path, patience);
}

} // namespace millrace
