#include "tests/fuzz/target.h"
#include "tests/support/both_decoders.h"

namespace millrace::fuzz {
namespace {

/// Each line is a message, among enough sound ones for the scanner to be used.
void run(std::string_view input) {
    static const std::shared_ptr<Device> device = makeCpuDevice();
    RawBatch batch;
    const auto add = [&](std::string_view message) {
        batch.add(0, batch.size(), noTime, std::nullopt, message);
    };
    for (int sound = 0; sound < 16; ++sound)
        add("{}");
    for (size_t begin = 0, end = 0; begin < input.size(); begin = end + 1) {
        end = std::min(input.size(), input.find('\n', begin));
        add(input.substr(begin, end - begin));
    }
    batch.bytes.append(Decoder::padding, '\0');
    const Schema schema{{{"n", Type::Int64},
                         {"x", Type::Float64},
                         {"b", Type::Bool},
                         {"o.s", Type::String},
                         {"l[1]", Type::Float64}},
                        MessageFormat::Json};
    require(test::decodersDiffer(*device, batch, schema, {false, {"n", "x", "b", "o.s", "l[1]"}}).empty());
    require(test::decodersDiffer(*device, batch, schema, {true}).empty());
}

const Target
    target("json_scanner",
           {R"({"n":-9223372036854775807,"x":0.12345678901234567e-5,"b":true,"o":{"s":"\ud83d\ude00é\n"}})",
            R"({"l":[null,9007199254740993.0], "o.s":"a", "z":[{"k":[]},{},false,1E+9], "n":0, "n":null})"},
           run);

} // namespace
} // namespace millrace::fuzz
