// A row claims an empty slot with one compare-and-swap that writes its own row number. Others compare their
// key with that row of the batch, which nothing changes, so no thread waits for another or reads what another
// is writing. A second kernel then turns the claims into ids.
#include "kernels/cuda/keyed/key_table.h"

#include "kernels/cuda/columns/views.cuh"
#include "kernels/cuda/columns/warp_totals.cuh"
#include "kernels/rows/key_hash.h"

#include <bit>

namespace millrace::cuda {

struct KeyTableView {
    uint64_t* slots; ///< A hash in the high half. In the low half, an id, or `claimFlag` and a row.
    uint32_t slotMask;
    uint32_t columns;
    uint64_t* words;  ///< By id, then column: an order word, or a text's start (high half) and length.
    uint8_t* present; ///< Likewise: 0 for null.
    uint8_t* text;
    KeySize* used;

    __device__ size_t place(uint32_t id, uint32_t column) const { return size_t{id} * columns + column; }
    __device__ TextView textOf(uint64_t word) const {
        return {text + (word >> 32), static_cast<int32_t>(word)};
    }
};

namespace {

constexpr uint64_t emptySlot = ~0UL;
constexpr uint32_t claimFlag = 1U << 31;
constexpr uint32_t noSlot = ~0U;

// One column of one key.
struct Part {
    bool present = false;
    uint64_t word = 0;
    TextView text{nullptr, 0};
};

__device__ Part batchPart(const ColumnView& column, uint32_t row) {
    if (!column.valid(row))
        return {};
    if (hasOffsets(column.type))
        return {true, 0, column.text(row)};
    return {true, rows::orderWord(column.type, column.word(row))};
}

__device__ Part storedPart(const KeyTableView& table, Type type, size_t place) {
    if (table.present[place] == 0)
        return {};
    if (hasOffsets(type))
        return {true, 0, table.textOf(table.words[place])};
    return {true, table.words[place]};
}

__device__ bool equal(const Part& a, const Part& b) {
    if (a.present != b.present || a.word != b.word || a.text.length != b.text.length)
        return false;
    for (int32_t i = 0; i < a.text.length; ++i)
        if (a.text.bytes[i] != b.text.bytes[i])
            return false;
    return true;
}

__device__ uint32_t hashKey(const ColumnView* batch, uint32_t columns, uint32_t row) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < columns; ++i) {
        const Part part = batchPart(batch[i], row);
        if (!part.present)
            hash = rows::hashNull(hash);
        else if (hasOffsets(batch[i].type))
            hash = rows::hashText(hash, reinterpret_cast<const char*>(part.text.bytes), part.text.length);
        else
            hash = rows::hashWord(hash, part.word);
    }
    return static_cast<uint32_t>(hash >> 32);
}

__device__ bool isKeyOf(const KeyTableView& table, const ColumnView* batch, uint32_t row, uint32_t owner) {
    for (uint32_t i = 0; i < table.columns; ++i) {
        const Part theirs = (owner & claimFlag) != 0
                                ? batchPart(batch[i], owner & ~claimFlag)
                                : storedPart(table, batch[i].type, table.place(owner, i));
        if (!equal(batchPart(batch[i], row), theirs))
            return false;
    }
    return true;
}

__device__ void storeKey(const KeyTableView& table, const ColumnView* batch, uint32_t row, uint32_t id,
                         uint64_t textStart) {
    for (uint32_t i = 0; i < table.columns; ++i) {
        Part part = batchPart(batch[i], row);
        if (part.text.length > 0) {
            for (int32_t byte = 0; byte < part.text.length; ++byte)
                table.text[textStart + byte] = part.text.bytes[byte];
            part.word = textStart << 32 | part.text.length;
            textStart += part.text.length;
        }
        table.words[table.place(id, i)] = part.word;
        table.present[table.place(id, i)] = part.present ? 1 : 0;
    }
}

// The slot that the row has claimed. Or noSlot, and then `id` is as claimKeys() gives it.
__device__ uint32_t claimSlot(const KeyTableView& table, const ColumnView* batch, uint32_t row, int64_t& id) {
    const uint32_t hash = hashKey(batch, table.columns, row);
    for (uint32_t slot = hash & table.slotMask;; slot = (slot + 1) & table.slotMask) {
        // A slot changes only once here, from empty, so only an empty one needs the atomic.
        uint64_t seen = *static_cast<volatile uint64_t*>(&table.slots[slot]);
        if (seen == emptySlot)
            seen =
                atomicCAS(atomicWord(&table.slots[slot]), emptySlot, uint64_t{hash} << 32 | claimFlag | row);
        if (seen == emptySlot)
            return slot;
        const auto owner = static_cast<uint32_t>(seen);
        if (seen >> 32 == hash && isKeyOf(table, batch, row, owner)) {
            id = (owner & claimFlag) != 0 ? ~int64_t{owner & ~claimFlag} : int64_t{owner};
            return noSlot;
        }
    }
}

// The whole warp calls this. Each lane gets `amount` of `used` for itself, by one atomic for all.
__device__ uint64_t reserve(uint64_t* used, uint32_t amount) {
    const uint32_t below = sumOfLowerLanes(amount);
    uint64_t start = 0;
    if (laneIndex() == warpThreads - 1 && below + amount > 0)
        start = atomicAdd(atomicWord(used), below + amount);
    return __shfl_sync(wholeWarp, start, warpThreads - 1) + below;
}

// Gives each row its id or, if another row of the batch brought the key, the complement of that row.
__global__ void claimKeys(KeyTableView table, const ColumnView* batch, RowsView rows, bool idIsRow,
                          int64_t* ids, uint32_t* claimed) {
    const uint32_t row = threadIndex();
    const bool live = row < rows.count();
    int64_t id = 0;
    const uint32_t slot = live ? claimSlot(table, batch, row, id) : noSlot;
    const bool isNew = slot != noSlot;
    if (__any_sync(wholeWarp, isNew)) {
        uint32_t textBytes = 0;
        for (uint32_t i = 0; isNew && i < table.columns; ++i)
            textBytes += batchPart(batch[i], row).text.length;
        const auto next = static_cast<uint32_t>(reserve(&table.used->ids, isNew ? 1 : 0));
        const uint64_t textStart = reserve(&table.used->textBytes, textBytes);
        if (isNew) {
            id = idIsRow ? row : next;
            storeKey(table, batch, row, static_cast<uint32_t>(id), textStart);
        }
    }
    if (live) {
        ids[row] = id;
        claimed[row] = slot;
    }
}

__global__ void settleClaims(uint64_t* slots, RowsView rows, int64_t* ids, const uint32_t* claimed) {
    const uint32_t row = threadIndex();
    if (row >= rows.count())
        return;
    const int64_t id = ids[row];
    if (id < 0)
        ids[row] = ids[~id];
    else if (claimed[row] != noSlot)
        slots[claimed[row]] = slots[claimed[row]] >> 32 << 32 | id;
}

__global__ void findKeys(KeyTableView table, const ColumnView* batch, RowsView rows, ColumnWriter ids) {
    const uint32_t row = threadIndex();
    uint64_t seen = emptySlot;
    if (row < rows.count()) {
        const uint32_t hash = hashKey(batch, table.columns, row);
        for (uint32_t slot = hash & table.slotMask;; slot = (slot + 1) & table.slotMask) {
            seen = table.slots[slot];
            if (seen == emptySlot ||
                (seen >> 32 == hash && isKeyOf(table, batch, row, static_cast<uint32_t>(seen))))
                break;
        }
        ids.setWord(row, static_cast<uint32_t>(seen));
    }
    ids.setValid(row, rows.capacity, seen != emptySlot);
}

__global__ void moveSlots(KeyTableView from, KeyTableView to) {
    const uint32_t old = threadIndex();
    const uint64_t entry = old <= from.slotMask ? from.slots[old] : emptySlot;
    if (entry == emptySlot)
        return;
    uint32_t slot = entry >> 32 & to.slotMask;
    while (atomicCAS(atomicWord(&to.slots[slot]), emptySlot, entry) != emptySlot)
        slot = (slot + 1) & to.slotMask;
}

// Text gets its lengths in place of offsets.
__global__ void listKeyValues(KeyTableView table, uint32_t column, uint32_t count, ColumnWriter to) {
    const uint32_t id = threadIndex();
    const Part part = id < count ? storedPart(table, to.type, table.place(id, column)) : Part{};
    if (hasOffsets(to.type)) {
        if (id <= count)
            to.offsets[id] = part.text.length;
    } else if (id < count) {
        to.setWord(id, part.present ? rows::fromOrderWord(to.type, part.word) : 0);
    }
    to.setValid(id, count, part.present);
}

__global__ void listKeyTexts(KeyTableView table, uint32_t column, uint32_t count, ColumnWriter to) {
    const uint32_t id = threadIndex();
    const uint64_t word = id < count ? table.words[table.place(id, column)] : 0;
    copyTexts(static_cast<uint8_t*>(to.values), to.offsets[min(id, count)], table.text,
              static_cast<uint32_t>(word >> 32), static_cast<int32_t>(word));
}

} // namespace

// The slots are at most half full, so every probe ends.
KeyTable::KeyTable(const Context& context, size_t columns, KeySize room)
    : context_(&context), columns_(columns), room_(room),
      slots_(context.allocate<uint64_t>(std::bit_ceil(2 * room.ids))),
      words_(context.allocate<uint64_t>(room.ids * columns)), present_(context.allocate(room.ids * columns)),
      text_(context.allocate(room.textBytes)), used_(context.allocate<KeySize>(1)) {
    context.fill(slots_, 0xff);
    context.fill(used_, 0);
}

KeyTableView KeyTable::view() const {
    return {slots_.as<uint64_t>(),
            static_cast<uint32_t>(slots_.bytes() / sizeof(uint64_t) - 1),
            static_cast<uint32_t>(columns_),
            words_.as<uint64_t>(),
            present_.as<uint8_t>(),
            text_.as<uint8_t>(),
            used_.as<KeySize>()};
}

KeyTable KeyTable::resized(KeySize used, KeySize room) const {
    KeyTable result(*context_, columns_, room);
    const KeyTableView from = view();
    const KeyTableView to = result.view();
    context_->copy(to.words, from.words, used.ids * columns_ * sizeof(uint64_t));
    context_->copy(to.present, from.present, used.ids * columns_);
    context_->copy(to.text, from.text, used.textBytes);
    context_->copy(to.used, from.used, sizeof(KeySize));
    launch(*context_, moveSlots, int64_t{from.slotMask} + 1, from, to);
    return result;
}

Column KeyTable::insert(const Table& keys, Numbering numbering) {
    const int32_t capacity = keys.rows.capacity;
    Column ids = allocateColumn(*context_, {}, Type::Int64, capacity, false);
    if (capacity == 0)
        return ids;
    const std::vector<ColumnView> views(keys.columns.begin(), keys.columns.end());
    const Buffer batch = context_->upload(views.data(), views.size());
    const Buffer claimed = context_->allocate<uint32_t>(capacity);
    launch(*context_, claimKeys, capacity, view(), batch.as<ColumnView>(), RowsView(keys.rows),
           numbering == Numbering::ByRow, ids.values.as<int64_t>(), claimed.as<uint32_t>());
    launch(*context_, settleClaims, capacity, slots_.as<uint64_t>(), RowsView(keys.rows),
           ids.values.as<int64_t>(), claimed.as<uint32_t>());
    return ids;
}

Column KeyTable::find(const Table& keys) const {
    Column ids = allocateColumn(*context_, {}, Type::Int64, keys.rows.capacity, true);
    const std::vector<ColumnView> views(keys.columns.begin(), keys.columns.end());
    const Buffer batch = context_->upload(views.data(), views.size());
    launch(*context_, findKeys, keys.rows.capacity, view(), batch.as<ColumnView>(), RowsView(keys.rows),
           ColumnWriter(ids));
    return ids;
}

Column KeyTable::column(size_t index, const Field& field, KeySize used) const {
    const auto count = static_cast<int32_t>(used.ids);
    const auto part = static_cast<uint32_t>(index);
    Column column = allocateColumn(*context_, field.name, field.type, count, true);
    launch(*context_, listKeyValues, count + 1, view(), part, count, ColumnWriter(column));
    if (hasOffsets(field.type)) {
        column.values = context_->allocate(used.textBytes);
        exclusiveSum(*context_, column.offsets.as<int32_t>(), count + 1);
        launch(*context_, listKeyTexts, count, view(), part, count, ColumnWriter(column));
    }
    return column;
}

} // namespace millrace::cuda
