#pragma once

#include "pipeline/capture/capture.h"
#include "pipeline/engine/graph.h"
#include "pipeline/formats/decoder.h"

namespace millrace {

/// A capture's stages on the calling thread, apart from any engine. Its sinks never run.
class OfflineRun {
public:
    OfflineRun(const Capture& capture, std::shared_ptr<Device> device, const std::filesystem::path& folder);

    /// Leaves out all but these, which include those that feed them.
    void runOnly(const std::set<std::string>& ids);
    /// Decodes some messages of a batch, and passes them through the stages. Waits for the device.
    void feed(const Capture::Batch& batch, int32_t begin, int32_t end);
    /// Ends a source, so that the stages below it give what they hold.
    void finish(size_t source);

    Graph& graph() { return graph_; }

private:
    void replan();

    const Capture& capture_;
    Schemas schemas_;
    Graph graph_;
    Decoder decoder_;
    std::map<std::string, DecodePlan> decodePlans_;
    std::map<size_t, std::shared_ptr<const RawBatch>> latest_;
};

} // namespace millrace
