#include "ui/document/stages.h"

#include "ui/document/document.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace millrace {
namespace {

StageSpec source(const char* type, const char* param, const QString& value, QString stem) {
    stem.replace(QRegularExpression("[^\\w-]"), "_");
    return {.id = stem.toStdString(), .type = type, .params = {{param, value.toStdString()}}};
}

} // namespace

StageSpec topicStage(const QString& topic) {
    return source("kafka", "topic", topic, topic);
}

StageSpec fileStage(const QString& path) {
    if (path.endsWith(".onnx", Qt::CaseInsensitive))
        return source("onnx", "model", path, QFileInfo(path).baseName());
    return source("file", "path", path, QFileInfo(path).baseName());
}

QString stageTitle(const StageSpec& stage) {
    const StageType* type = findStageType(stage.type);
    if (!type)
        return QString::fromStdString(stage.type);
    for (const ParamType& param : type->params) {
        QString value = QString::fromStdString(stage.text(param.name));
        if (type->inputs > 0 || !param.required || value.isEmpty())
            continue;
        if (param.kind == ParamKind::Topic)
            return value;
        if (param.kind == ParamKind::InputPath)
            return QFileInfo(value).fileName();
    }
    return QString::fromStdString(type->title);
}

bool isSource(const StageSpec& stage) {
    const StageType* type = findStageType(stage.type);
    return type && type->inputs == 0;
}

int inputCount(const StageSpec& stage) {
    // A file may wire more inputs than the type has. They show, so that they can be deleted.
    const StageType* type = findStageType(stage.type);
    const auto wired = static_cast<int>(stage.inputs.size());
    return type ? std::max({type->inputs, wired, std::min(wired + 1, type->mostInputs)}) : wired;
}

bool hasOutput(const StageSpec& stage) {
    const StageType* type = findStageType(stage.type);
    return !type || type->output != Output::None;
}

bool isEmpty(const Param& value) {
    return std::visit([](const auto& content) { return content.empty(); }, value);
}

const StageSpec* feeder(const Pipeline& pipeline, const Port& port) {
    const StageSpec* stage = pipeline.find(port.stage);
    return stage && port.index < std::ssize(stage->inputs) ? pipeline.find(stage->inputs[port.index])
                                                           : nullptr;
}

Pipeline extract(const Pipeline& pipeline, const Selection& selection) {
    Pipeline fragment;
    for (StageSpec stage : pipeline.stages) {
        if (!selection.stages.contains(stage.id))
            continue;
        for (int port = 0; port < std::ssize(stage.inputs); ++port)
            if (!selection.stages.contains(stage.inputs[port]))
                setInput(stage, port, {});
        fragment.stages.push_back(std::move(stage));
    }
    return fragment;
}

void setInput(StageSpec& stage, int port, const std::string& from) {
    // An unwired port before a wired one is held open by an empty id.
    stage.inputs.resize(std::max<size_t>(stage.inputs.size(), port + 1));
    stage.inputs[port] = from;
    while (!stage.inputs.empty() && stage.inputs.back().empty())
        stage.inputs.pop_back();
}

} // namespace millrace
