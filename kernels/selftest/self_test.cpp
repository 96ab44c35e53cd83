#include "kernels/selftest/self_test.h"

#include "kernels/cpu/cpu_device.h"
#include "kernels/selftest/checks.h"

namespace millrace {
namespace {

using namespace selftest;

struct Check {
    const char* name;
    void (*run)(Trial& trial);
};

constexpr Check checks[] = {
    {"transfer", checkTransfer},
    {"threads", checkThreads},
    {"json", checkJson},
    {"markers", checkMarkers},
    {"filter", checkFilter},
    {"repeat", checkRepeat},
    {"gather", checkGather},
    {"concat", checkConcat},
    {"sort", checkSort},
    {"evaluate", checkEvaluate},
    {"dictionary", checkDictionary},
    {"accumulator", checkAccumulator},
    {"clock", checkEventClock},
    {"scan", checkScan},
    {"moving", checkMovingWindow},
    {"fourier", checkFourier},
    {"packing", checkPacking},
    {"prepare", checkPrepare},
    {"classes", checkClasses},
    {"boxes", checkBoxes},
    {"layers", checkLayers},
    {"learner", checkLearner},
    {"model", checkModel},
};

std::vector<int32_t> sizesFor(const SelfTestOptions& options) {
    // Either side of a warp, a block, and the tile that one block aggregates.
    std::vector<int32_t> sizes = options.quick ? std::vector{0, 1, 33, 257}
                                               : std::vector{0, 1, 2, 31, 32, 33, 255, 256, 257, 2048, 2049};
    std::erase_if(sizes, [&](int32_t size) { return size >= options.largest; });
    sizes.push_back(options.largest);
    return sizes;
}

} // namespace

int SelfTestResult::comparisons() const {
    int total = 0;
    for (const CheckResult& check : checks)
        total += check.comparisons;
    return total;
}

std::string SelfTestResult::failure() const {
    for (const CheckResult& check : checks)
        if (!check.failure.empty())
            return check.name + ": " + check.failure;
    return checks.empty() ? "no check ran" : "";
}

std::vector<std::string> selfTestChecks() {
    std::vector<std::string> names;
    for (const Check& check : checks)
        names.emplace_back(check.name);
    return names;
}

SelfTestResult runSelfTest(Device& device, const SelfTestOptions& options) {
    const std::shared_ptr<Device> reference = makeCpuDevice();
    SelfTestResult result;
    for (const Check& check : checks) {
        if (!options.only.empty() && options.only != check.name)
            continue;
        if (options.stop.stop_requested()) {
            result.checks.push_back({check.name, 0, "stopped before it ran"});
            break;
        }
        Trial trial(device, *reference, options.seed, sizesFor(options));
        std::string failure;
        try {
            check.run(trial);
        } catch (const std::exception& error) {
            failure = trial.subject() + ": " + error.what();
        }
        result.checks.push_back({check.name, trial.comparisons(), failure});
    }
    return result;
}

} // namespace millrace
