// Writes what a playground topic would carry, as fast as it can be made. The demo models learn
// from it.
#include "pipeline/playground/generator.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

int main(int count, char** arguments) {
    using namespace millrace::playground;
    const auto type =
        std::ranges::find(generatorTypes(), count == 4 ? arguments[1] : "", &GeneratorType::topic);
    if (type == generatorTypes().end()) {
        std::fputs(
            "Usage: playground_sample TOPIC MESSAGES SEED\nEach message follows a line with its length.\n",
            stderr);
        return 2;
    }
    const std::unique_ptr<Generator> generator = type->create(std::strtoull(arguments[3], nullptr, 10));
    for (int64_t index = 0; index < std::strtoll(arguments[2], nullptr, 10); ++index) {
        const std::string_view value =
            generator
                ->next(static_cast<int64_t>(static_cast<double>(index) * 1e6 / std::max(type->ownRate, 1.0)))
                .value;
        std::printf("%zu\n", value.size());
        std::fwrite(value.data(), 1, value.size(), stdout);
    }
    return 0;
}
