#pragma once

#include "pipeline/formats/reading/datum.h"
#include "pipeline/formats/schemas/avro/avro_types.h"

namespace millrace {

/// Appends a value in Avro's binary encoding. The value is spelt as our JSON output spells a decoded one:
/// bytes as base64, times as text, and a union as just its value, which takes the first branch that it fits.
/// Durations and decimals that carry their own scale cannot be written.
std::optional<Fault> appendAvro(std::string& bytes, const avro::Types& types, Datum value);

} // namespace millrace
