#pragma once

#include "kernels/tensors/model_call.h"
#include "pipeline/models/model.h"

// Works out, from the shapes that a model declares and those of a row, how it is to be called.

namespace millrace {

/// How many numbers of each row the input takes, if it fixes that.
std::optional<int64_t> itemsOfRow(const onnx::Port& input);

/// Adds the input to `call`, unless rows of these sizes do not fit it. A flat row is folded into any shape
/// with as many items, and axes of size 1 do not matter. No other axis is ever moved.
bool fitInput(ModelCall& call, const onnx::Port& input, const std::vector<int32_t>& row);

/// Adds the outputs to a call that has all of its inputs, and gives the names of each one's classes, if it
/// has any. What the model does not declare is found by a run on zeros, with `texts` for the inputs of text.
/// Throws onnx::ModelError.
std::vector<std::vector<std::string>>
fitOutputs(ModelCall& call, Model& model, const std::vector<const onnx::Port*>& outputs,
           const std::map<std::string, std::vector<std::string>>& texts);

} // namespace millrace
