#include "kernels/libraries/library_places.h"
#include "kernels/libraries/onnx.h"
#include "kernels/libraries/shared_library.h"
#include "kernels/out_of_memory.h"

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <array>

namespace millrace::onnx {
namespace {

/// In the order of Element.
constexpr std::array elementTypes{ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,  ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16,
                                  ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64,
                                  ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32,  ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8,
                                  ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8,  ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL};

constexpr const char* runtimeFile = "libonnxruntime.so.1";

const SharedLibrary& library() {
    static const SharedLibrary runtime(MILLRACE_LIBRARY_FOLDER, runtimeFile, "A model needs ONNX Runtime",
                                       "Install ONNX Runtime.");
    return runtime;
}

/// Never destroyed: at exit the library's own objects may have gone first.
Ort::Env& environment() {
    static Ort::Env* const made = [] {
        const OrtApi* api = MILLRACE_FUNCTION(library(), OrtGetApiBase)()->GetApi(ORT_API_VERSION);
        if (api == nullptr)
            throw ModelError("ONNX Runtime " + version() + " is too old. Install 1." +
                             std::to_string(ORT_API_VERSION) + " or later.");
        Ort::InitApi(api);
        // Whatever fails is thrown, so the log would only repeat it.
        auto* created = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "millrace");
        created->DisableTelemetryEvents();
        return created;
    }();
    return *made;
}

/// Its messages may start with a place in its own source, and a C++ signature.
std::string causeOf(const Ort::Exception& error) {
    std::string text = error.what();
    for (size_t place = 0; (place = text.find(".cc:")) != std::string::npos;) {
        const size_t space = text.rfind(' ', place);
        const size_t begin = space == std::string::npos ? 0 : space + 1;
        size_t end = text.find(") ", place);
        end = end != std::string::npos && text.find("onnxruntime::", place) < end ? end + 1
                                                                                  : text.find(' ', place);
        text.erase(begin, end == std::string::npos ? end : end + 1 - begin);
    }
    std::ranges::replace(text, '\n', ' ');
    text.erase(text.find_last_not_of(". ") + 1);
    return text + '.';
}

Port portOf(std::string name, const Ort::TypeInfo& type) {
    if (type.GetONNXType() == ONNX_TYPE_SEQUENCE &&
        type.GetSequenceTypeInfo().GetSequenceElementType().GetONNXType() == ONNX_TYPE_MAP)
        return {.name = std::move(name), .kind = Kind::Classes, .text = "a score for each class"};
    if (type.GetONNXType() != ONNX_TYPE_TENSOR)
        return {.name = std::move(name), .kind = Kind::Other, .text = "not a tensor"};
    const auto tensor = type.GetTensorTypeAndShapeInfo();
    const auto known = std::ranges::find(elementTypes, tensor.GetElementType());
    Port port{std::move(name)};
    if (known != elementTypes.end()) {
        port.element = static_cast<Element>(known - elementTypes.begin());
        port.text = elementName(port.element);
    } else {
        port.kind =
            tensor.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING ? Kind::Text : Kind::Other;
        port.text =
            port.kind == Kind::Text ? "string" : "element type " + std::to_string(tensor.GetElementType());
    }
    if (!tensor.HasShape())
        return port;
    const std::vector<int64_t>& dims = port.dims.emplace(tensor.GetShape());
    const std::vector<const char*> names = tensor.GetSymbolicDimensions();
    port.text += '[';
    for (size_t axis = 0; axis < dims.size(); ++axis) {
        const bool named = axis < names.size() && names[axis] != nullptr && *names[axis] != 0;
        port.text += (axis > 0 ? ", " : "") + (dims[axis] >= 0 ? std::to_string(dims[axis])
                                               : named         ? names[axis]
                                                               : "?");
    }
    port.text += ']';
    return port;
}

Ort::SessionOptions optionsFor(const std::optional<NativeGpu>& gpu) {
    Ort::SessionOptions options;
    // Its threads share the cores with those that decode.
    options.AddConfigEntry("session.intra_op.allow_spinning", "0");
    if (!gpu)
        return options;
    Ort::CUDAProviderOptions cuda;
    // An exhaustive search would start again for each new batch size. TF32 would differ from the CPU.
    cuda.Update({{"device_id", std::to_string(gpu->index)},
                 {"cudnn_conv_algo_search", "HEURISTIC"},
                 {"use_tf32", "0"}});
    cuda.UpdateWithValue("user_compute_stream", gpu->stream);
    options.AppendExecutionProvider_CUDA_V2(*cuda);
    return options;
}

std::vector<std::string> textsOf(const Ort::Value& tensor) {
    const auto type = tensor.GetTensorTypeAndShapeInfo();
    std::vector<std::string> texts(type.GetElementCount());
    for (size_t index = 0; index < texts.size(); ++index)
        texts[index] = type.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING
                           ? tensor.GetStringTensorElement(index)
                           : std::to_string(tensor.GetTensorData<int64_t>()[index]);
    return texts;
}

void readClasses(const Ort::Value& maps, Argument& output) {
    const Ort::AllocatorWithDefaultOptions allocator;
    const auto rows = static_cast<int>(maps.GetCount());
    output.texts =
        rows > 0 ? textsOf(maps.GetValue(0, allocator).GetValue(0, allocator)) : std::vector<std::string>();
    output.dims = {rows, std::ssize(output.texts)};
    for (int row = 0; row < rows; ++row) {
        const Ort::Value chances = maps.GetValue(row, allocator).GetValue(1, allocator);
        const auto type = chances.GetTensorTypeAndShapeInfo();
        if (type.GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT ||
            type.GetElementCount() != output.texts.size())
            throw ModelError("Its output " + output.name +
                             " does not have a float32 for each class in each row.");
        const auto* first = chances.GetTensorData<float>();
        output.chances.insert(output.chances.end(), first, first + output.texts.size());
    }
}

class RuntimeSession final : public Session {
public:
    RuntimeSession(Ort::Env& env, const ModelSource& source, const std::optional<NativeGpu>& gpu)
        : gpu_(gpu),
          session_(source.path.empty()
                       ? Ort::Session(env, source.bytes.data(), source.bytes.size(), optionsFor(gpu))
                       : Ort::Session(env, source.path.c_str(), optionsFor(gpu))),
          host_(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault)),
          memory_(gpu ? "Cuda" : "Cpu", OrtDeviceAllocator, gpu ? gpu->index : 0, OrtMemTypeDefault) {
        onGpu = gpu.has_value();
        for (std::string& name : session_.GetInputNames())
            inputs.push_back(portOf(std::move(name), session_.GetInputTypeInfo(inputs.size())));
        for (std::string& name : session_.GetOutputNames())
            outputs.push_back(portOf(std::move(name), session_.GetOutputTypeInfo(outputs.size())));
        const Ort::AllocatorWithDefaultOptions allocator;
        const Ort::ModelMetadata notes = session_.GetModelMetadata();
        for (const auto& key : notes.GetCustomMetadataMapKeysAllocated(allocator))
            metadata[key.get()] = notes.LookupCustomMetadataMapAllocated(key.get(), allocator).get();
    }

    void run(std::span<const Argument> given, std::span<Argument> wanted) override {
        try {
            bindAndRun(given, wanted);
        } catch (const Ort::Exception& error) {
            const std::string cause = causeOf(error);
            const auto says = [&](std::initializer_list<const char*> phrases) {
                return onGpu && std::ranges::any_of(phrases, [&](const char* words) {
                           return cause.find(words) != std::string::npos;
                       });
            };
            if (says({"Failed to allocate memory", "out of memory", "ALLOC_FAILED", "ALLOCATION_FAILED"}))
                throw OutOfDeviceMemory("ONNX Runtime ran out of memory. " + cause);
            if (says({"CUDA failure", "CUDA error", "CUDNN failure", "CUDNN_FE", "CUBLAS failure"}))
                throw DeviceError("ONNX Runtime failed. " + cause);
            throw ModelError(cause);
        }
    }

private:
    Ort::Value wrap(const Argument& argument) const {
        const std::vector<int64_t>& dims = argument.dims;
        if (argument.kind == Kind::Text) {
            std::vector<const char*> texts;
            std::ranges::transform(argument.texts, std::back_inserter(texts), &std::string::c_str);
            Ort::Value value = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), dims.data(),
                                                        dims.size(), ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING);
            value.FillStringTensor(texts.data(), texts.size());
            return value;
        }
        size_t bytes = elementBytes(argument.element);
        for (const int64_t size : dims)
            bytes *= size;
        return Ort::Value::CreateTensor(memory_, argument.data, bytes, dims.data(), dims.size(),
                                        elementTypes.at(static_cast<size_t>(argument.element)));
    }

    void bindAndRun(std::span<const Argument> given, std::span<Argument> wanted) {
        Ort::IoBinding binding(session_);
        for (const Argument& input : given)
            binding.BindInput(input.name.c_str(), wrap(input));
        for (const Argument& output : wanted) {
            if (output.data != nullptr)
                binding.BindOutput(output.name.c_str(), wrap(output));
            else
                binding.BindOutput(output.name.c_str(), host_);
        }
        binding.SynchronizeInputs();
        session_.Run(Ort::RunOptions(), binding);
        binding.SynchronizeOutputs();
        const std::vector<Ort::Value> results = binding.GetOutputValues();
        for (size_t index = 0; index < wanted.size(); ++index) {
            Argument& output = wanted[index];
            if (output.kind == Kind::Classes)
                readClasses(results[index], output);
            else if (output.data == nullptr)
                output.dims = results[index].GetTensorTypeAndShapeInfo().GetShape();
            if (output.kind == Kind::Text)
                output.texts = textsOf(results[index]);
        }
    }

    std::optional<NativeGpu> gpu_;
    Ort::Session session_;
    Ort::MemoryInfo host_;
    Ort::MemoryInfo memory_;
};

} // namespace

std::string version() {
    return library().loaded() ? MILLRACE_FUNCTION(library(), OrtGetApiBase)()->GetVersionString() : "";
}

bool hasCudaProvider() {
    environment();
    // A package has the runtime without its provider, which is half a gigabyte.
    const std::filesystem::path runtime = findLibrary(MILLRACE_LIBRARY_FOLDER, runtimeFile);
    if (runtime.is_absolute() && !exists(runtime.parent_path() / "libonnxruntime_providers_cuda.so"))
        return false;
    return std::ranges::count(Ort::GetAvailableProviders(), "CUDAExecutionProvider") > 0;
}

std::shared_ptr<Session> openSession(const ModelSource& source, const std::optional<NativeGpu>& gpu) {
    try {
        return std::make_shared<RuntimeSession>(environment(), source, gpu);
    } catch (const Ort::Exception& error) {
        throw ModelError(causeOf(error));
    } catch (const DeviceError& error) {
        throw ModelError(error.what());
    }
}

} // namespace millrace::onnx
