#include "pipeline/plan/tensor_facts.h"

namespace millrace {

const TensorFacts* factsOf(const Shape& shape, std::string_view name) {
    for (const TensorFacts* facts : knownTensors(shape))
        if (facts->name == name)
            return facts;
    return nullptr;
}

std::vector<const TensorFacts*> knownTensors(const Shape& shape) {
    std::vector<const TensorFacts*> known;
    for (auto facts = shape.tensors.rbegin(); facts != shape.tensors.rend(); ++facts)
        if (const Field* field = shape.find((*facts)->name); field != nullptr && field->type == Type::Tensor)
            known.push_back(facts->get());
    return known;
}

void describeTensor(Shape& shape, TensorFacts facts) {
    shape.tensors.push_back(std::make_shared<const TensorFacts>(std::move(facts)));
}

} // namespace millrace
