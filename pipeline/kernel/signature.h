#pragma once

#include "kernels/tensors/steps/elements.h"

#include <stdexcept>
#include <string>
#include <vector>

namespace millrace {

/// Something wrong with a kernel. Its text starts with `Line N: ` if it has a line.
class KernelError : public std::runtime_error {
public:
    KernelError(int line, const std::string& message)
        : std::runtime_error(line > 0 ? "Line " + std::to_string(line) + ": " + message : message),
          line(line) {}

    int line;
};

struct KernelParam {
    enum class Role : uint8_t {
        Rows,   ///< `int n`.
        Input,  ///< A pointer to const.
        Output, ///< Any other pointer.
        Value,  ///< Any other number.
    };

    std::string name;
    Role role = Role::Value;
    Element element = Element::Float32;
    // For a Value, from a comment beside it such as `2, from 0 to 10`.
    double usual = 1;
    double least = 0;
    double most = 10;

    bool operator==(const KernelParam&) const = default;
};

/// The parameters of the one `__global__` function of a source. Throws KernelError.
std::vector<KernelParam> parseSignature(const std::string& source);

} // namespace millrace
