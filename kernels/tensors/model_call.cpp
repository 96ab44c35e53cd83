#include "kernels/tensors/model_call.h"

#include "kernels/cpu/memory.h"

#include <algorithm>

namespace millrace {
namespace {

using onnx::Kind;

/// Some of cuDNN's operations refuse 65,536 rows.
constexpr int32_t mostRowsOfCall = 32'768;

class Caller {
public:
    Caller(TensorUnit& unit, onnx::Session& session, const ModelCall& call,
           std::span<const ModelValue> inputs, int32_t rows)
        : unit_(unit), session_(session), call_(call), inputs_(inputs.begin(), inputs.end()), rows_(rows),
          batch_(call.batch > 0 ? call.batch : std::min(rows, mostRowsOfCall)) {
        for (ModelValue& input : inputs_)
            if (!session.onGpu && input.numbers.values)
                input.numbers.values = unit.read(input.numbers.values);
        for (const ModelCall::Port& port : call.outputs)
            outputs_.push_back(
                {{port.type, rows, port.kind == Kind::Numbers ? allocate(port, rows) : Buffer()}});
        chances_.resize(outputs_.size());
    }

    std::vector<ModelValue> run() {
        for (int32_t first = 0; first < rows_; first += batch_)
            runPart(first, std::min(batch_, rows_ - first));
        for (size_t index = 0; index < outputs_.size(); ++index) {
            Buffer& values = outputs_[index].numbers.values;
            if (call_.outputs[index].kind == Kind::Classes)
                values = unit_.writeAll(chances_[index]);
            else if (values && !session_.onGpu)
                values = unit_.write({values.as<std::byte>(), values.bytes()});
        }
        return std::move(outputs_);
    }

private:
    Buffer allocate(const ModelCall::Port& port, int32_t rows) {
        const size_t bytes = rows * port.type.bytes();
        return session_.onGpu ? unit_.allocate(bytes) : host_.allocate(bytes);
    }

    void copy(const ModelCall::Port& port, const Buffer& to, int32_t place, const Buffer& from, int32_t first,
              int32_t rows) {
        const size_t bytes = port.type.bytes();
        if (session_.onGpu)
            unit_.copy(to.as<char>() + place * bytes, from.as<char>() + first * bytes, rows * bytes);
        else
            std::memcpy(to.as<char>() + place * bytes, from.as<char>() + first * bytes, rows * bytes);
    }

    /// A part goes through buffers of its own, since kernels may count on their alignment. One that is too
    /// short repeats its first row.
    onnx::Argument inputFor(size_t index, int32_t first, int32_t rows, std::vector<Buffer>& held) {
        const ModelCall::Port& port = call_.inputs[index];
        const ModelValue& all = inputs_[index];
        onnx::Argument argument = port.argument(batch_);
        if (port.kind == Kind::Text) {
            for (int32_t row = 0; row < batch_; ++row)
                std::copy_n(all.texts.begin() + (first + (row < rows ? row : 0)) * port.type.items(),
                            port.type.items(), std::back_inserter(argument.texts));
            held.emplace_back();
            return argument;
        }
        const Buffer& part = held.emplace_back(batch_ == rows_ ? all.numbers.values : allocate(port, batch_));
        argument.data = part.as<void>();
        if (batch_ != rows_)
            copy(port, part, 0, all.numbers.values, first, rows);
        for (int32_t row = rows; row < batch_; ++row)
            copy(port, part, row, all.numbers.values, first, 1);
        return argument;
    }

    void runPart(int32_t first, int32_t rows) {
        std::vector<Buffer> held;
        std::vector<onnx::Argument> wanted;
        for (size_t index = 0; index < outputs_.size(); ++index) {
            const Buffer& all = outputs_[index].numbers.values;
            held.push_back(batch_ == rows_ || !all ? all : allocate(call_.outputs[index], batch_));
            wanted.emplace_back(call_.outputs[index].argument(batch_)).data = held.back().as<void>();
        }
        std::vector<onnx::Argument> given;
        given.reserve(inputs_.size());
        for (size_t index = 0; index < inputs_.size(); ++index)
            given.push_back(inputFor(index, first, rows, held));
        // ONNX Runtime fetches an input that it wants on the host without regard to our stream.
        if (session_.onGpu)
            unit_.wait();
        session_.run(given, wanted);
        for (size_t index = 0; index < outputs_.size(); ++index) {
            // ONNX Runtime does not write an output that is itself an input.
            const auto same = std::ranges::find(given, wanted[index].name, &onnx::Argument::name);
            if (same != given.end() && same->data != nullptr)
                copy(call_.outputs[index], held[index], 0, held[outputs_.size() + (same - given.begin())], 0,
                     batch_);
            keep(index, wanted[index], held[index], first, rows);
        }
    }

    void keep(size_t index, const onnx::Argument& result, const Buffer& part, int32_t first, int32_t rows) {
        const ModelCall::Port& port = call_.outputs[index];
        const int64_t items = port.type.items();
        if (port.kind == Kind::Numbers) {
            if (batch_ != rows_)
                copy(port, outputs_[index].numbers.values, first, part, 0, rows);
            return;
        }
        if ((port.kind == Kind::Text ? std::ssize(result.texts) : std::ssize(result.chances)) !=
            batch_ * items)
            throw onnx::ModelError("Its output " + port.name + " changes its size with the data.");
        if (port.kind == Kind::Text)
            std::copy_n(result.texts.begin(), rows * items, std::back_inserter(outputs_[index].texts));
        else
            std::copy_n(result.chances.begin(), rows * items, std::back_inserter(chances_[index]));
    }

    TensorUnit& unit_;
    onnx::Session& session_;
    const ModelCall& call_;
    cpu::Memory host_;
    std::vector<ModelValue> inputs_;
    std::vector<ModelValue> outputs_;
    std::vector<std::vector<float>> chances_;
    int32_t rows_;
    int32_t batch_;
};

} // namespace

onnx::Argument ModelCall::Port::argument(int32_t rows) const {
    onnx::Argument made{name, kind, type.element, {type.dims.begin(), type.dims.end()}};
    if (batched)
        made.dims.insert(made.dims.begin(), rows);
    return made;
}

std::vector<ModelValue> callModel(TensorUnit& unit, onnx::Session& session, const ModelCall& call,
                                  std::span<const ModelValue> inputs, int32_t rows) {
    try {
        return Caller(unit, session, call, inputs, rows).run();
    } catch (const onnx::ModelError&) {
        if (rows > 1 || call.batch > 0)
            throw;
    }
    // A model that ends in squeeze() loses the axis of a batch of one.
    ModelCall padded = call;
    padded.batch = 2;
    return Caller(unit, session, padded, inputs, rows).run();
}

} // namespace millrace
