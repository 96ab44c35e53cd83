#pragma once

#include "pipeline/models/model_fit.h"
#include "pipeline/stages/tensor/features.h"

// How the parameters of an ONNX stage tie columns to a model's inputs and outputs.

namespace millrace {

/// One for each input of the model, which it also adds to `call`. Proposes `features`.
std::vector<Features> mapInputs(Planning& planning, const onnx::Session& model, ModelCall& call);

/// A column that comes from an output.
struct ModelColumn {
    size_t output = 0;           ///< In the call.
    std::optional<int64_t> item; ///< Without it, the whole tensor.
    Field field;
    std::shared_ptr<const TextList> classes; ///< May be null.
};

/// Adds the outputs in use to `call`, which has the inputs. Proposes `outputs`.
std::vector<ModelColumn> mapOutputs(Planning& planning, Model& model, ModelCall& call,
                                    std::span<const Features> inputs);

/// The names of the classes that the model's metadata has. May be null.
std::shared_ptr<const TextList> ownLabels(const onnx::Session& model);

} // namespace millrace
