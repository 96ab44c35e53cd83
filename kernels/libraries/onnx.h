#pragma once

#include "kernels/tensors/tensor_unit.h"

#include <filesystem>
#include <map>

namespace millrace::onnx {

/// Such as "1.26.0", or empty if ONNX Runtime is missing.
std::string version();
/// Whether it was built with CUDA. It must be there.
bool hasCudaProvider();

/// A model cannot be loaded, or has refused its input. The text is ONNX Runtime's, without its code.
class ModelError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

enum class Kind : uint8_t {
    Numbers,
    Text,
    Classes, ///< A map from class to float32 for each row, as scikit-learn's classifiers give.
    Other,
};

/// An input or an output, as the model declares it.
struct Port {
    std::string name;
    Kind kind = Kind::Numbers;
    Element element = Element::Float32;
    std::optional<std::vector<int64_t>> dims{}; ///< -1 where any size will do. Nothing if any shape will.
    std::string text{};                         ///< Its type, for people: `float32[batch, 3, 224, 224]`.
};

/// An input or an output of one call.
struct Argument {
    std::string name;
    Kind kind = Kind::Numbers;
    Element element = Element::Float32;
    std::vector<int64_t> dims{};
    /// Numbers, in the memory that the session works in. For an output without it, the session gives `dims`
    /// and fills in the rest below.
    void* data = nullptr;
    std::vector<std::string> texts{}; ///< For Classes, their names.
    std::vector<float> chances{};     ///< For Classes.
};

class Session {
public:
    virtual ~Session() = default;

    std::vector<Port> inputs; ///< Without those that have a weight as their default.
    std::vector<Port> outputs;
    std::map<std::string, std::string> metadata;
    bool onGpu = false;

    /// Returns once the outputs are written. Thread-safe. Throws ModelError, or DeviceError if the GPU fails.
    virtual void run(std::span<const Argument> given, std::span<Argument> wanted) = 0;
};

/// A file, whose weights may lie beside it, or else bytes.
struct ModelSource {
    std::filesystem::path path{};
    std::string_view bytes{};
};

/// With a GPU it works in that one's memory and on its stream. Throws ModelError.
std::shared_ptr<Session> openSession(const ModelSource& source, const std::optional<NativeGpu>& gpu = {});

} // namespace millrace::onnx
