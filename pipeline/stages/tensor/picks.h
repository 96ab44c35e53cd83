#pragma once

#include "pipeline/stages/tensor/present_rows.h"

namespace millrace {

/// The classes or boxes that were picked for each present row: so many rows for each, best first.
struct Picks {
    Table table; ///< Its first column is `class`, which is -1 in a row that stands for nothing.
    int32_t most = 1;
    const TextList* labels = nullptr;
};

/// About how much spreadPicks() makes for each pick.
size_t bytesOfPick(const Table& rows, const Needs& wanted, const Shape& output);

/// Gives each of `rows` once for each of its picks, with those of `fields`: the picks' own columns, `label`
/// and `rank`. With `keepEmpty`, a row that has no pick comes once, with nulls. Waits.
Table spreadPicks(const Table& rows, const PresentRows& present, const Picks& picks,
                  std::span<const Field> fields, bool keepEmpty, const StageContext& context,
                  const Shape& output);

} // namespace millrace
