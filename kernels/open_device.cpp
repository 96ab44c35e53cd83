#include "kernels/open_device.h"

#include "kernels/cpu/cpu_device.h"
#include "kernels/diagnosis/trusted_gpu.h"

namespace millrace {
namespace {

std::shared_ptr<Device> openGpu() {
    return openTrustedGpu(loadModule("cuda"), PassRecord::ofUser());
}

} // namespace

OpenedDevice openDevice(std::string_view kind) {
    if (kind == "cpu")
        return {makeCpuDevice(), {}};
    if (kind == "cuda")
        return {openGpu(), {}};
    if (kind == "sim")
        return {loadModule(kind).open({}), {}};
    if (kind != "auto")
        throw DeviceError("There is no device \"" + std::string(kind) + "\": choose auto, cuda, cpu or sim.");
    try {
        auto device = openGpu();
        return {device, "Running on the " + device->info().name + ", which has passed the self-test."};
    } catch (const DeviceError& error) {
        return {makeCpuDevice(), std::string("Stages run on the CPU. ") + error.what()};
    }
}

} // namespace millrace
