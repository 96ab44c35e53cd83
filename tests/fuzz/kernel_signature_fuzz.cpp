#include "pipeline/kernel/signature.h"
#include "pipeline/kernel/templates.h"
#include "tests/fuzz/target.h"

#include <algorithm>

namespace millrace::fuzz {
namespace {

void run(std::string_view input) {
    try {
        for (const KernelParam& param : parseSignature(std::string(input)))
            require(!param.name.empty() && param.least <= param.usual && param.usual <= param.most);
    } catch (const KernelError& error) {
        require(error.line >= 0 && error.line <= 1 + std::ranges::count(input, '\n'));
    }
}

const Target target("kernel_signature", {kernelTemplates()[0].source, kernelTemplates()[3].source}, run);

} // namespace
} // namespace millrace::fuzz
