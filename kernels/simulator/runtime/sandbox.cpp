#include "kernels/simulator/sandbox.h"

#include "kernels/simulator/machine/counters.h"
#include "kernels/simulator/machine/tracer.h"
#include "kernels/simulator/runtime/module.h"

#include <algorithm>
#include <cstring>

namespace millrace::sim {
namespace {

constexpr std::uint32_t stackBytes = 1024;
/// The most that a GPU gives a thread. The machine has the stacks of a thousand at once.
constexpr std::uint32_t mostStackBytes = 512 << 10;

void checkLimits(const Sandbox& sandbox, const Program& program) {
    const auto refuse = [](const std::string& why) { throw Fault(Problem::LaunchLimit, why); };
    if (program.maxThreads != 0 && sandbox.threads > program.maxThreads)
        refuse(text("a block of ", sandbox.threads, " threads is beyond its __launch_bounds__ of ",
                    program.maxThreads));
    if (program.staticSharedBytes > limit::sharedBytes)
        refuse(text("it has ", program.staticSharedBytes, " bytes of shared memory, and the limit is ",
                    limit::sharedBytes));
    if (program.stackBytes > mostStackBytes)
        refuse(text("each thread has ", program.stackBytes, " bytes of local memory, and the limit is ",
                    mostStackBytes));
    const std::vector<Extent>& parameters = program.routines.back().parameters;
    if (!std::ranges::equal(
            parameters, sandbox.arguments, [](const Extent& place, const Sandbox::Argument& argument) {
                return place.bytes == (argument.buffer ? sizeof(std::uint64_t) : argument.bytes.size());
            }))
        refuse("its parameters are not those that it was given");
}

void run(Sandbox& sandbox) {
    const Settings settings{.memoryBytes = 256 << 20,
                            .endlessAfter = sandbox.endlessAfter,
                            .detectRaces = sandbox.detectRaces,
                            .count = sandbox.traces};
    Random random(settings.seed);
    Memory memory;
    Module module(sandbox.ptx);
    std::uint64_t variableBytes = 0;
    for (const auto& [name, variable] : module.syntax().variables)
        variableBytes += std::min<std::uint64_t>(variable.bytes, settings.memoryBytes);
    if (variableBytes >= settings.memoryBytes)
        unsupported(text("variables of more than ", settings.memoryBytes, " bytes"));
    const Program program = decodeKernel(module.syntax(), module.symbols(memory, random), sandbox.entry);
    checkLimits(sandbox, program);
    sandbox.sharedBytes = program.staticSharedBytes;
    sandbox.residentBlocks = occupancy(sandbox.threads, program.staticSharedBytes);

    std::vector<std::byte> packed(program.argumentBytes);
    std::vector<std::uint64_t> addresses;
    for (auto& [bytes, buffer, address] : sandbox.arguments) {
        const Extent place = program.routines.back().parameters[addresses.size()];
        const Region* region = buffer ? memory.allocate(bytes.size(), MemoryKind::Device, random) : nullptr;
        if (buffer && region == nullptr)
            throw std::bad_alloc();
        address = addresses.emplace_back(buffer ? region->address : 0);
        if (buffer)
            std::memcpy(region->data, bytes.data(), bytes.size());
        std::memcpy(packed.data() + place.offset, buffer ? static_cast<const void*>(&address) : bytes.data(),
                    place.bytes);
    }

    Launch launch{program,  {{sandbox.blocks, 1, 1}, {sandbox.threads, 1, 1}, 0, stackBytes},
                  packed,   memory,
                  settings, random};
    launch.printed = &sandbox.printed;
    std::optional<Tracer> tracer;
    if (sandbox.traces)
        tracer.emplace(sandbox, launch, addresses);
    try {
        launch.run();
    } catch (const Fault& reason) {
        sandbox.fault = reason.what();
    }
    sandbox.report = reportOf(launch);
    for (std::size_t index = 0; index < addresses.size(); ++index)
        // The kernel may have freed it.
        if (const Region* region = addresses[index] != 0 ? memory.find(addresses[index]) : nullptr)
            std::memcpy(sandbox.arguments[index].bytes.data(), region->data,
                        sandbox.arguments[index].bytes.size());
}

} // namespace

void runSandbox(Sandbox& sandbox) {
    try {
        run(sandbox);
    } catch (const Fault& reason) {
        sandbox.fault = reason.what();
    }
}

} // namespace millrace::sim
