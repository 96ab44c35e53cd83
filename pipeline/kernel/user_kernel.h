#pragma once

#include "kernels/host_table.h"
#include "kernels/simulator/sandbox.h"
#include "pipeline/kernel/signature.h"

#include <map>
#include <memory>
#include <optional>

namespace millrace {

struct StageSpec;

/// A kernel that a user wrote, compiled for the simulator.
struct UserKernel {
    /// The latest results are kept, so planning a stage again costs nothing. Thread-safe.
    static std::shared_ptr<const UserKernel> compile(const std::string& source);

    std::string source;
    std::vector<KernelError> errors; ///< If there are any, the rest is empty.
    std::vector<KernelError> warnings;
    std::vector<KernelParam> params;
    std::string ptx;
    std::string entry; ///< Its name there.
};

/// A kernel with all that a launch needs but rows. One thread takes each row.
struct KernelLaunch {
    std::shared_ptr<const UserKernel> kernel;
    unsigned threads = 128;
    std::map<std::string, double> values{}; ///< One that is absent has its usual value.

    unsigned blocksFor(int32_t rows) const { return (rows + threads - 1) / threads; }
    /// The bytes of a parameter that is no pointer.
    std::string valueOf(const KernelParam& param, int32_t rows) const;

    /// Ready to run. `inputs` has at least one row, a column for each input by its name, and no nulls.
    sim::Sandbox prepare(const HostTable& inputs) const;
    /// Runs it on the simulator, and gives the fault if it had one.
    std::optional<KernelError> run(sim::Sandbox& sandbox) const;
    /// A column for each output.
    HostTable outputsOf(const sim::Sandbox& sandbox, int32_t rows) const;
    /// A run, with every check, on a block and a bit whose inputs are all 1. The latest results are kept.
    std::optional<KernelError> tryOut() const;
};

/// From entries such as `gain = 2`. Throws std::invalid_argument.
std::map<std::string, double> parseKernelValues(const std::vector<std::string>& entries);

/// What a Kernel stage is set to, with no kernel. Values that cannot be read are left out. Nothing if its
/// block is not a size.
std::optional<KernelLaunch> launchSettings(const StageSpec& stage);

/// The key of StageSpec::extras that keeps a stage from being planned, and so from being compiled or run.
constexpr auto withheldKey = "withheld";
constexpr auto withheldMessage = "This kernel came from elsewhere, so it runs only once you allow it.";

} // namespace millrace
