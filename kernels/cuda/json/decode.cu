// A block is one warp, and takes 32 messages. It copies their bytes to shared memory in whole sectors, and
// then each thread scans one. The host learns which were referred and how much text there is, and a second
// kernel packs that text. The scan runs on the upload stream, beside the stages' work on earlier batches.
#include "kernels/cuda/json/decode.h"

#include "kernels/cuda/columns/operations.h"
#include "kernels/cuda/columns/views.cuh"
#include "kernels/cuda/columns/warp_totals.cuh"
#include "kernels/json/job.h"
#include "kernels/json/scanner.h"

#include <algorithm>
#include <array>

namespace millrace::cuda {
namespace {

constexpr uint32_t pieceBytes = sizeof(uint4);
/// What any GPU gives a block without being asked. Messages beyond it are scanned where they lie.
constexpr uint32_t mostTileBytes = 48 << 10;

struct Messages {
    const char* bytes; ///< From the first message on.
    const uint32_t* offsets;
    uint32_t firstOffset;
    uint32_t count;

    __device__ uint32_t start(uint32_t row) const { return offsets[min(row, count)] - firstOffset; }
};

/// What the scan writes. Each part has a place for every thread or warp, also for those past the last
/// message.
struct Cells {
    uint64_t* words[json::Layout::mostColumns]; ///< By column, then row. A Bool column has a byte for each.
    uint32_t* referred;                         ///< A bit for each row.
    uint32_t* validity;                         ///< By column, then warp.
    WarpTotals textBytes;                       ///< A layer for each column.
    uint32_t columns;
    uint64_t bools; ///< A bit for each column of that type.
    uint64_t texts;

    __device__ void store(uint32_t column, bool isBool, uint64_t bits) const {
        if (isBool)
            reinterpret_cast<uint8_t*>(words[column])[threadIndex()] = static_cast<uint8_t>(bits);
        else
            words[column][threadIndex()] = bits;
    }
};

struct TextColumns {
    uint8_t columns[json::Layout::mostColumns];
    char* values[json::Layout::mostColumns];
    int32_t* offsets[json::Layout::mostColumns];
};

__global__ void scanMessages(Messages messages, json::LayoutView layout, uint32_t tileBytes, Cells cells) {
    extern __shared__ uint4 tile[];
    const uint32_t row = threadIndex();
    const uint32_t start = messages.start(row);
    const uint32_t end = messages.start(row + 1);
    const uint32_t base = __shfl_sync(wholeWarp, start, 0) / pieceBytes * pieceBytes;
    const uint32_t wanted = __shfl_sync(wholeWarp, end, warpThreads - 1) - base;
    const uint32_t pieces = min((wanted + pieceBytes - 1) / pieceBytes, tileBytes / pieceBytes - 1);
    const auto* source = reinterpret_cast<const uint4*>(messages.bytes + base);
    for (uint32_t piece = laneIndex(); piece <= pieces; piece += warpThreads)
        tile[piece] = piece < pieces ? source[piece] : uint4{};
    __syncwarp();

    const char* text = end - base <= pieces * pieceBytes
                           ? reinterpret_cast<const char*>(tile) + (start - base)
                           : messages.bytes + start;
    const auto store = [&](uint32_t column, Type type, uint64_t bits) {
        cells.store(column, type == Type::Bool, bits);
    };
    json::CellTaker<decltype(store)> take{text, store};
    const bool taken = json::scanMessage(layout, {text, static_cast<int32_t>(end - start)}, take);

    const unsigned referred = __ballot_sync(wholeWarp, !taken && row < messages.count);
    if (laneIndex() == 0)
        cells.referred[blockIdx.x] = referred;
    for (uint32_t column = 0; column < cells.columns; ++column) {
        const bool valid = taken && (take.present >> column & 1) != 0;
        if (!valid)
            cells.store(column, (cells.bools >> column & 1) != 0, 0);
        const unsigned bits = __ballot_sync(wholeWarp, valid);
        if (laneIndex() == 0)
            cells.validity[column * gridDim.x + blockIdx.x] = bits;
        const bool isText = (cells.texts >> column & 1) != 0;
        cells.textBytes.note(column, isText ? json::TextCell{cells.words[column][row]}.size() : 0);
    }
}

__global__ void packTexts(Messages messages, Cells cells, TextColumns to) {
    const uint32_t row = threadIndex();
    const uint32_t column = to.columns[blockIdx.y];
    char* values = to.values[blockIdx.y];
    int32_t* offsets = to.offsets[blockIdx.y];
    const json::TextCell cell{cells.words[column][row]};
    const int32_t place = cells.textBytes.sumBefore(column, cell.size());
    if (row < messages.count)
        offsets[row] = place;
    if (row + 1 == messages.count)
        offsets[row + 1] = place + cell.size();
    const uint32_t from = messages.start(row) + cell.start();
    copyTexts(reinterpret_cast<uint8_t*>(values), place, reinterpret_cast<const uint8_t*>(messages.bytes),
              from, cell.size());
    __syncwarp();
    if (cell.escaped())
        json::unescape(messages.bytes + from, {values + place, 0}, cell.size());
}

Buffer partOf(const Buffer& whole, void* start, size_t bytes) {
    return {std::shared_ptr<void>(std::make_shared<Buffer>(whole), start), bytes};
}

class Decoding final : public json::QueuedScan {
public:
    Decoding(const Context& context, const json::Job& job)
        : context_(context), fields_(job.layout.columns()), firstOffset_(job.offsets.front()),
          rows_(job.messages()), warps_(WarpTotals::warpsFor(rows_)),
          summary_(context.allocateAhead((1 + 2 * fields_.size()) * warps_ * sizeof(uint32_t))),
          began_(context.gpu(), cudaEventDefault), scanned_(context.gpu(), cudaEventDefault) {
        for (const Field& field : fields_)
            words_.push_back(context.allocateAhead(size_t{warps_} * warpThreads * valueBytes(field.type)));
        began_.record(context.gpu().uploads());
        scan(job);
        fetched_ = context.fetchAhead(summary_);
        scanned_.record(context.gpu().uploads());
        // So the next wait for the stages is also the wait for this scan.
        context.handOver();
    }

    Table finish(const json::Job& job) override {
        context_.gpu().enter();
        scanned_.wait();
        const Cells known = cellsIn(fetched_);
        const Table table = columns(known);
        context_.handOver();

        std::vector<int32_t> referred;
        for (int32_t row = 0; row < rows_; ++row)
            if (isValid(known.referred, row))
                referred.push_back(row);
        return referred.empty() ? table : merged(table, job.decodeOnHost(referred));
    }

    double seconds() const override {
        float millis = 0;
        context_.check(cudaEventElapsedTime(&millis, began_.handle(), scanned_.handle()), "timing its work");
        return millis / 1000.0;
    }

private:
    /// With the summary on the device, or with the host's copy.
    Cells cellsIn(const Buffer& summary) const {
        auto* referred = summary.as<uint32_t>();
        Cells cells{{},
                    referred,
                    referred + warps_,
                    {summary.as<int32_t>() + (1 + fields_.size()) * warps_, warps_},
                    static_cast<uint32_t>(fields_.size())};
        for (size_t index = 0; index < fields_.size(); ++index) {
            cells.words[index] = words_[index].as<uint64_t>();
            cells.bools |= uint64_t{fields_[index].type == Type::Bool} << index;
            cells.texts |= uint64_t{fields_[index].type == Type::String} << index;
        }
        return cells;
    }

    Messages messages() const {
        return {input_[0].as<char>(), input_[2].as<uint32_t>(), firstOffset_, static_cast<uint32_t>(rows_)};
    }

    /// Room for the bytes of any warp, the pieces that they start and end in, and one of zeros.
    static uint32_t tileBytes(const json::Job& job) {
        uint32_t most = 0;
        for (int32_t first = 0; first < job.messages(); first += warpThreads)
            most = std::max(most,
                            job.offsets[std::min(first + warpThreads, job.messages())] - job.offsets[first]);
        return std::min((most / pieceBytes + 3) * pieceBytes, mostTileBytes);
    }

    void scan(const json::Job& job) {
        // Parts lie in one block, in order, so the zeros end a scan that has left the last message.
        constexpr std::array<std::byte, pieceBytes> zeros{};
        const std::string_view bytes =
            job.bytes.substr(job.offsets.front(), job.offsets.back() - job.offsets.front());
        const std::array<std::span<const std::byte>, 5> parts{
            std::as_bytes(std::span(bytes)), zeros, std::as_bytes(job.offsets),
            std::as_bytes(job.layout.edges()),
            std::as_bytes(std::span(job.layout.keys().data(), job.layout.keys().size()))};
        input_ = context_.uploadAhead(parts);
        const json::LayoutView layout{input_[3].as<json::Edge>(), input_[4].as<char>(),
                                      job.layout.view().mask};
        const uint32_t tile = tileBytes(job);
        scanMessages<<<warps_, warpThreads, tile, context_.gpu().uploads()>>>(messages(), layout, tile,
                                                                              cellsIn(summary_));
        context_.gpu().checkLaunch();
    }

    Table columns(const Cells& known) const {
        const Cells cells = cellsIn(summary_);
        const auto rows = static_cast<size_t>(rows_);
        Table table{{rows_}};
        TextColumns texts{};
        unsigned textCount = 0;
        for (uint32_t index = 0; index < fields_.size(); ++index) {
            Column& column = table.columns.emplace_back(Column{fields_[index].name, fields_[index].type});
            size_t valid = 0;
            size_t textBytes = 0;
            for (size_t place = size_t{index} * warps_; place < (index + size_t{1}) * warps_; ++place) {
                valid += __builtin_popcount(known.validity[place]);
                textBytes += known.textBytes.totals[place];
            }
            if (valid < rows)
                column.validity =
                    partOf(summary_, cells.validity + size_t{index} * warps_, warps_ * sizeof(uint32_t));
            if (column.type != Type::String) {
                column.values = partOf(words_[index], cells.words[index], rows * valueBytes(column.type));
                continue;
            }
            column.values = context_.allocateAhead(textBytes);
            column.offsets = context_.allocateAhead((rows + 1) * sizeof(int32_t));
            texts.columns[textCount] = static_cast<uint8_t>(index);
            texts.values[textCount] = column.values.as<char>();
            texts.offsets[textCount++] = column.offsets.as<int32_t>();
        }
        if (textCount > 0) {
            packTexts<<<dim3(warps_, textCount), warpThreads, 0, context_.gpu().uploads()>>>(messages(),
                                                                                             cells, texts);
            context_.gpu().checkLaunch();
        }
        return table;
    }

    Table merged(const Table& scanned, const json::HostRows& rest) const {
        const std::array tables{scanned, upload(context_, rest.table)};
        // Their buffers are just as large as what they hold, so there is no need to wait and measure.
        std::vector<Extent> extents;
        for (const Table& table : tables) {
            Extent& extent = extents.emplace_back(Extent{table.rows.capacity});
            for (const Column& column : table.columns)
                extent.valueBytes.push_back(column.values.bytes());
        }
        const Table both = concat(context_, tables, extents);
        return take(context_, both,
                    {{static_cast<int32_t>(rest.order.size())},
                     context_.upload(rest.order.data(), rest.order.size()),
                     false,
                     1});
    }

    const Context& context_;
    std::vector<Field> fields_;
    uint32_t firstOffset_;
    int32_t rows_;
    uint32_t warps_;
    std::vector<Buffer> words_;
    Buffer summary_; ///< The other parts of Cells.
    Buffer fetched_; ///< The host's copy of that, once `scanned_` is reached.
    std::vector<Buffer> input_;
    Event began_;
    Event scanned_;
};

} // namespace

std::unique_ptr<json::QueuedScan> queueScan(const Context& context, const json::Job& job) {
    return std::make_unique<Decoding>(context, job);
}

Table decodeJson(const Context& context, const json::Job& job) {
    if (job.messages() > 0)
        return Decoding(context, job).finish(job);
    HostTable empty;
    for (const Field& field : job.layout.columns())
        empty.columns.emplace_back(field.name, field.type);
    return upload(context, empty);
}

} // namespace millrace::cuda
