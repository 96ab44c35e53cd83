#include "pipeline/models/model.h"

#include "pipeline/text/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <list>

namespace millrace {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr size_t mostKept = 6;

const std::map<std::string, std::string_view>& demoModels() {
    static const std::map<std::string, std::string_view> models{
#include "demo_models.inc"
    };
    return models;
}

/// What a file that is no model seems to be instead.
std::string adviceFor(const fs::path& path) {
    std::string start(64, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (start.starts_with("version https://git-lfs"))
        return " It is a Git LFS pointer: fetch the real file with git lfs pull.";
    if (start.starts_with("PK") || start.starts_with('\x80') || start.starts_with("\x89HDF"))
        return " It looks like a model as PyTorch, Keras or scikit-learn saves it. Export it to ONNX first.";
    return "";
}

std::shared_ptr<Model> open(const std::string& name, const onnx::ModelSource& source) {
    try {
        return std::make_shared<Model>(source);
    } catch (const onnx::ModelError& error) {
        std::string cause = error.what();
        if (const std::string lead = fmt::format("Load model from {} failed:", source.path.string());
            cause.starts_with(lead))
            cause.erase(0, lead.size());
        if (cause.find("Protobuf parsing failed") != std::string::npos ||
            cause.find("not have a graph") != std::string::npos)
            throw onnx::ModelError(
                fmt::format("{} is not an ONNX model, or is cut short.{}", name, adviceFor(source.path)));
        throw onnx::ModelError(fmt::format("Cannot load {}. {}", name, cause));
    }
}

/// The source, and a text that changes whenever its content does.
std::pair<onnx::ModelSource, std::string> locate(const std::string& name, const fs::path& path) {
    if (name.starts_with(Model::demoPrefix)) {
        const auto demo = demoModels().find(name.substr(Model::demoPrefix.size()));
        if (demo == demoModels().end())
            throw onnx::ModelError(fmt::format("There is no model {}. The demo models are {}.", name,
                                               fmt::join(Model::demoNames(), " and ")));
        return {{.bytes = demo->second}, name};
    }
    std::error_code error;
    const fs::path file = fs::canonical(path, error);
    const uintmax_t size = error ? 0 : fs::file_size(file, error);
    if (error || !std::ifstream(file))
        throw onnx::ModelError(
            fmt::format("Cannot read {}. {}.", name, error ? error.message() : "Permission denied"));
    return {{path},
            fmt::format("{} {} {}", file.string(), size,
                        fs::last_write_time(file, error).time_since_epoch().count())};
}

} // namespace

std::vector<std::string> Model::demoNames() {
    std::vector<std::string> names;
    for (const auto& demo : demoModels())
        names.push_back(std::string(demoPrefix) + demo.first);
    return names;
}

std::shared_ptr<Model> Model::load(const std::string& name, const fs::path& path) {
    using Kept = std::pair<std::string, std::shared_ptr<Model>>;
    static std::mutex mutex;
    // Never destroyed: at exit ONNX Runtime may have gone first.
    static auto* const kept = new std::list<Kept>;
    const auto [source, version] = locate(name, path);
    const std::scoped_lock lock(mutex);
    if (const auto found = std::ranges::find(*kept, version, &Kept::first); found != kept->end())
        kept->splice(kept->begin(), *kept, found);
    else
        kept->emplace_front(version, open(name, source));
    // One that a plan holds costs nothing to keep.
    size_t idle = 0;
    kept->remove_if([&](const Kept& entry) { return entry.second.use_count() == 1 && ++idle > mostKept; });
    return kept->front().second;
}

std::shared_ptr<onnx::Session> Model::on(const NativeGpu& gpu) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<onnx::Session> session = byStream_[gpu.stream].lock();
    if (!session)
        byStream_[gpu.stream] = session = onnx::openSession(source_, gpu);
    return session;
}

std::vector<onnx::Argument> Model::probe(const std::vector<onnx::Argument>& given,
                                         std::vector<onnx::Argument> wanted) {
    std::string question;
    for (const auto& list : {given, wanted})
        for (const onnx::Argument& argument : list)
            question += fmt::format("{} {}\n", argument.name, argument.dims);
    const std::scoped_lock lock(mutex_);
    if (const auto known = probes_.find(question); known != probes_.end())
        return known->second;
    std::vector<onnx::Argument> zeros = given;
    std::list<std::vector<uint64_t>> memory;
    for (onnx::Argument& input : zeros) {
        size_t bytes = elementBytes(input.element);
        for (const int64_t size : input.dims)
            bytes *= size;
        input.data = memory.emplace_back(bytes / 8 + 1).data();
    }
    host_->run(zeros, wanted);
    return probes_[question] = wanted;
}

} // namespace millrace
