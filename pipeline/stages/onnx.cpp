#include "pipeline/stages/tensor/model_ports.h"
#include "pipeline/stages/tensor/skipping.h"

#include <fmt/format.h>

#include <array>
#include <numeric>

namespace millrace::stages {
namespace {

namespace runtime = millrace::onnx;

/// After so many, the fault is not in the rows.
constexpr int mostRefusedAtFirst = 100;

struct OnnxState : StageState {
    std::shared_ptr<Model> model;
    std::shared_ptr<runtime::Session> session;
    std::string whyOnHost; ///< Though the device is a GPU.
    Rejects rejects;
    bool hasWorked = false;
    int refusedAtFirst = 0;
    int64_t skipped = 0;
};

std::shared_ptr<Model> plannedModel(Planning& planning) {
    std::shared_ptr<Model> model;
    try {
        model = Model::load(planning.text("model"), planning.path("model"));
    } catch (const runtime::ModelError& error) {
        planning.fail("model", error.what());
    }
    const runtime::Session& session = *model->onHost();
    if (const auto about = session.metadata.find("description"); about != session.metadata.end())
        planning.showFact({"model", "", about->second});
    for (const auto& [label, ports] : {std::pair("Takes", &session.inputs), {"Gives", &session.outputs}})
        for (const runtime::Port& port : *ports)
            planning.showFact({"model", label, port.name + ": " + port.text});
    return model;
}

class OnnxPlan final : public StagePlan {
public:
    explicit OnnxPlan(Planning& planning)
        : model_(plannedModel(planning)), skipping_(planning), labels_(plannedLabels(planning, nullptr)),
          inputs_(mapInputs(planning, *model_->onHost(), call_)),
          columns_(mapOutputs(planning, *model_, call_, inputs_)) {
        Rejects::plan(planning);
        output = planning.input();
        const TensorFacts origin = inputs_[0].facts() != nullptr ? *inputs_[0].facts() : TensorFacts();
        // With a map of classes, a whole number is the class itself, and not its place among them.
        const bool counted =
            std::ranges::count(model_->onHost()->outputs, runtime::Kind::Classes, &runtime::Port::kind) == 0;
        for (ModelColumn& column : columns_) {
            if (labels_ && counted && column.field.type == Type::Int64)
                column.field.type = Type::String;
            make(fields_.emplace_back(column.field));
            if (column.field.type == Type::Tensor)
                describeTensor(output, {.name = column.field.name,
                                        .type = call_.outputs[column.output].type,
                                        .labels = labels_          ? labels_
                                                  : column.classes ? column.classes
                                                                   : ownLabels(*model_->onHost()),
                                        .framing = origin.framing,
                                        .source = origin.source,
                                        .maker = "onnx"});
        }
        for (const auto* ports : {&call_.inputs, &call_.outputs})
            for (const ModelCall::Port& port : *ports)
                bytesOfRow_ += port.type.bytes();
        passesColumns = usesLibrary = true;
    }

    std::unique_ptr<StageState> makeState() const override { return std::make_unique<OnnxState>(); }

    void process(StageState& anyState, Batch& batch, const StageContext& context) const override {
        auto& state = static_cast<OnnxState&>(anyState);
        Device& device = context.device;
        state.skipped += skipping_.apply(batch, device);
        if (!batch.rows)
            return;
        // A network's own layers take many times the memory of its input.
        takeAffordable(batch, 4 * bytesOfRow_, output.snapshots, device);
        Table operands{batch.rows->rows};
        for (const Features& input : inputs_)
            input.evaluate(*batch.rows, operands, state.rejects, context);
        std::vector<Reject> refused;
        for (Column& column : resultsFor(operands, 0, state, refused, device).columns)
            putColumn(*batch.rows, std::move(column));
        state.rejects.add(refused, fields_[0].name, *batch.rows, context);
    }

    void report(StageState& anyState, StageStatus& status) const override {
        const auto& state = static_cast<const OnnxState&>(anyState);
        status.note = call_.batch == 0 ? "whole batches" : fmt::format("{} at a time", call_.batch);
        skipping_.report(state.skipped, status);
        state.rejects.report(status, "row");
        if (state.whyOnHost.empty())
            return;
        status.ranOn = "GPU+CPU";
        status.diagnostics.push_back(
            {.severity = Diagnostic::Severity::Warning,
             .message = "The model runs on the CPU, since ONNX Runtime could not put it on the GPU. " +
                        state.whyOnHost});
    }

private:
    /// A model that refuses one row refuses the whole call, so the rows are halved until that one is alone.
    Table resultsFor(const Table& operands, int32_t first, OnnxState& state, std::vector<Reject>& refused,
                     Device& device) const {
        const int32_t rows = operands.rows.capacity;
        try {
            const PresentRows present(device, operands);
            Table results{operands.rows};
            present.fill(results, fields_, [&] {
                return columnsOf(callModel(device.tensors(), sessionFor(state, device), call_,
                                           valuesOf(present, device), present.count()),
                                 device);
            });
            state.hasWorked = state.hasWorked || present.count() > 0;
            return results;
        } catch (const runtime::ModelError& error) {
            if (rows == 1) {
                if (!state.hasWorked && ++state.refusedAtFirst == mostRefusedAtFirst)
                    throw StateLimit(fmt::format("The model has refused all of its first {} rows. {}",
                                                 mostRefusedAtFirst, error.what()));
                const std::string kind = "The model refused the row.";
                refused.push_back({first, kind, kind + " " + error.what()});
                return conform(device, {operands.rows}, fields_);
            }
        }
        std::vector<int32_t> places(rows);
        std::iota(places.begin(), places.end(), 0);
        const std::array halves{resultsFor(rowsAt(device, operands, std::span(places).first(rows / 2)), first,
                                           state, refused, device),
                                resultsFor(rowsAt(device, operands, std::span(places).subspan(rows / 2)),
                                           first + rows / 2, state, refused, device)};
        return device.concat(halves);
    }

    runtime::Session& sessionFor(OnnxState& state, Device& device) const {
        if (std::exchange(state.model, model_) == model_)
            return *state.session;
        state.session = model_->onHost();
        try {
            if (const auto gpu = device.tensors().gpu())
                state.session = model_->on(*gpu);
        } catch (const runtime::ModelError& error) {
            state.whyOnHost = error.what();
        }
        return *state.session;
    }

    std::vector<ModelValue> valuesOf(const PresentRows& present, Device& device) const {
        std::vector<ModelValue> values;
        size_t first = 0;
        for (const Features& input : inputs_) {
            const ModelCall::Port& port = call_.inputs[values.size()];
            const std::vector<Part> parts = input.parts(present, std::exchange(first, first + input.size()));
            ModelValue& value = values.emplace_back();
            if (port.kind == runtime::Kind::Numbers) {
                value.numbers = pack(device.tensors(), parts, present.count(), port.type);
                continue;
            }
            Table texts{{present.count()}};
            std::ranges::transform(parts, std::back_inserter(texts.columns), &Part::column);
            const HostTable fetched = device.download(texts);
            for (int32_t row = 0; row < fetched.rows; ++row)
                for (const HostColumn& column : fetched.columns)
                    value.texts.emplace_back(column.text(row));
        }
        return values;
    }

    std::vector<Column> columnsOf(const std::vector<ModelValue>& results, Device& device) const {
        std::vector<Column> columns;
        for (const ModelColumn& column : columns_) {
            const ModelValue& result = results[column.output];
            if (result.numbers.values)
                columns.push_back(column.item ? takeItem(device.tensors(), result.numbers, *column.item)
                                              : unpack(device.tensors(), result.numbers));
            if (column.field.type != Type::String)
                continue;
            HostColumn texts("", Type::String);
            for (const std::string& text :
                 result.numbers.values ? named(columns, result.numbers.rows, device) : result.texts)
                texts.appendText(text);
            columns.push_back(device.upload({texts.rows, {texts}}).columns[0]);
        }
        return columns;
    }

    /// Takes the last of `columns`, which has the numbers of classes, and gives their labels.
    TextList named(std::vector<Column>& columns, int32_t rows, Device& device) const {
        const HostColumn kinds = device.download({{rows}, {columns.back()}}).columns[0];
        columns.pop_back();
        TextList names;
        for (const uint64_t kind : kinds.words)
            names.push_back(kind < labels_->size() ? labels_->at(kind)
                                                   : std::to_string(static_cast<int64_t>(kind)));
        return names;
    }

    std::shared_ptr<Model> model_;
    Skipping skipping_;
    std::shared_ptr<const TextList> labels_;
    ModelCall call_;
    std::vector<Features> inputs_;
    std::vector<ModelColumn> columns_;
    std::vector<Field> fields_;
    size_t bytesOfRow_ = 0;
};

} // namespace

StageType onnx() {
    return {
        .name = "onnx",
        .title = "ONNX model",
        .category = Category::Model,
        .summary = "Runs a model that was exported from PyTorch, TensorFlow or scikit-learn.",
        .help = "ONNX Runtime runs it, on a GPU in the device's own memory. Each output becomes a column: a "
                "number, a text or a tensor. A row with a null feature gets nulls.",
        .params =
            {{.name = "model",
              .label = "Model",
              .kind = ParamKind::InputPath,
              .help =
                  "An .onnx file, or one of the demo models for the playground: demo:fraud or demo:traffic.",
              .required = true,
              .example = "model.onnx"},
             {.name = "features",
              .label = "Features",
              .kind = ParamKind::Expressions,
              .help =
                  "What the model is given, in its order: numbers, lists of numbers, tensors or text. If it "
                  "has several inputs, write: expression as input. Without this it takes the latest tensor, "
                  "or the columns that it names.",
              .example = "automatic"},
             {.name = "outputs",
              .label = "Outputs",
              .kind = ParamKind::Names,
              .help = "Each as: output as name, or for one number of it: output[1] as name.",
              .example = "all of them"},
             labelsParam("A file that names the classes, for the stages below and for outputs that are whole "
                         "numbers."),
             behindParam()},
        .example = {{"model", "demo:fraud"}, {"outputs", TextList{"probabilities[1] as score"}}},
        .describe =
            [](const StageSpec& spec) {
                return std::filesystem::path(spec.text("model")).filename().string();
            },
        .plan = planOnceRead<OnnxPlan, OnnxState>,
    };
}

} // namespace millrace::stages
