#pragma once

#include "kernels/libraries/onnx.h"

#include <mutex>

namespace millrace {

/// A model that is loaded for the CPU. Thread-safe.
class Model {
public:
    /// Names a model that is built in, in place of a file.
    static constexpr std::string_view demoPrefix = "demo:";

    /// Every edit plans its stage again, so the latest few are kept while their files stay the same.
    /// `name` is what the user wrote for `path`. Throws onnx::ModelError with whole sentences.
    static std::shared_ptr<Model> load(const std::string& name, const std::filesystem::path& path);
    static std::vector<std::string> demoNames();

    explicit Model(onnx::ModelSource source)
        : source_(std::move(source)), host_(onnx::openSession(source_)) {}

    const std::shared_ptr<onnx::Session>& onHost() const { return host_; }
    /// Shared by all who hold it at once. Throws onnx::ModelError.
    std::shared_ptr<onnx::Session> on(const NativeGpu& gpu);

    /// What the model gives for these inputs, without its numbers. Each question is asked only once.
    std::vector<onnx::Argument> probe(const std::vector<onnx::Argument>& given,
                                      std::vector<onnx::Argument> wanted);

private:
    onnx::ModelSource source_;
    std::shared_ptr<onnx::Session> host_;
    std::mutex mutex_;
    std::map<void*, std::weak_ptr<onnx::Session>> byStream_;
    std::map<std::string, std::vector<onnx::Argument>> probes_;
};

} // namespace millrace
