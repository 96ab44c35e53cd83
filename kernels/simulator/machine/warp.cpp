#include "kernels/simulator/machine/warp.h"

#include "kernels/simulator/machine/launch.h"
#include "kernels/simulator/machine/tracer.h"

#include <algorithm>

namespace millrace::sim {
namespace {

constexpr std::uint32_t never = ~std::uint32_t{0};

} // namespace

Warp::Warp(Launch& launch, Block& block, unsigned index)
    : launch(launch), block(block), program(launch.program), index(index), registers(program.slots),
      banks{registers.data(), program.constants.data()}, predicates(program.predicates),
      stackBytes(program.stackBytes + (program.mayRecurse ? launch.shape.recursionBytes : 0)),
      stacks(std::size_t{stackBytes} * warpLanes),
      counters(launch.counters.empty() ? nullptr : launch.counters.data()) {
    predicates[alwaysTrue] = allLanes;
    const Dimensions& size = launch.shape.block;
    for (unsigned lane = 0; lane < warpLanes; ++lane) {
        threadIndex[0][lane] = thread(lane) % size[0];
        threadIndex[1][lane] = thread(lane) / size[0] % size[1];
        threadIndex[2][lane] = thread(lane) / size[0] / size[1];
    }
    launch.random.fill(stacks);
}

void Warp::start() {
    const unsigned threads = launch.shape.threads() - index * warpLanes;
    live = active = threads >= warpLanes ? allLanes : laneBit(threads) - 1;
    waiting = yielded = polling = gathering = 0;
    pc = program.routines.back().entry;
    registers[frameSlot].fill(0);
}

bool Warp::chooseLanes() {
    const Mask runnable = live & ~waiting & ~yielded;
    rejoinAt = never;
    if (runnable == active)
        return active != 0;
    forEachLane(active, [&](unsigned lane) { pcs[lane] = pc; });
    std::uint32_t lowest = never, second = never;
    Mask chosen = 0;
    forEachLane(runnable, [&](unsigned lane) {
        const std::uint32_t at = pcs[lane];
        if (at < lowest) {
            second = lowest;
            lowest = at;
            chosen = laneBit(lane);
        } else if (at == lowest) {
            chosen |= laneBit(lane);
        } else {
            second = std::min(second, at);
        }
    });
    pc = lowest;
    rejoinAt = second;
    active = chosen;
    return chosen != 0;
}

template <bool Counting>
unsigned Warp::runSlice(unsigned budget) {
    const Instruction* code = program.code.data();
    unsigned used = 0;
    while (used < budget && chooseLanes()) {
        do {
            const Instruction& instruction = code[pc++];
            if constexpr (Counting) {
                ++counts()->instructions;
                counts()->activeLanes += std::popcount(active);
                if (launch.tracer)
                    launch.tracer->instruction(*this);
            }
            if (const Mask lanes = active & test(instruction.guard))
                instruction.run(*this, instruction, lanes);
        } while (++used < budget && pc < rejoinAt);
    }
    return used;
}

unsigned Warp::run(unsigned budget) {
    yielded = 0;
    return counters ? runSlice<true>(budget) : runSlice<false>(budget);
}

void Warp::divert(Mask lanes, std::uint32_t target) {
    if (lanes == allLanes)
        pcs.fill(target);
    else
        forEachLane(lanes, [&](unsigned lane) { pcs[lane] = target; });
    active &= ~lanes;
    rejoinAt = 0;
}

void Warp::suspend(Mask lanes) {
    divert(lanes, pc);
    waiting |= lanes;
}

void Warp::exit(Mask lanes) {
    active &= ~lanes;
    live &= ~lanes;
    rejoinAt = 0;
    if (gathering)
        completeCollectives();
    block.threadsExited(std::popcount(lanes));
}

std::string Warp::where(unsigned lane) const {
    const std::uint32_t next = active & laneBit(lane) ? pc : pcs[lane];
    return text("kernel ", shortName(program.name), " at ", launch.line(next ? next - 1 : 0), ", block ",
                coordinates(block.index), ", thread ",
                coordinates({threadIndex[0][lane], threadIndex[1][lane], threadIndex[2][lane]}));
}

void Warp::fail(Problem problem, unsigned lane, const std::string& what) const {
    throw Fault(problem, text(what, ", in ", where(lane)));
}

} // namespace millrace::sim
