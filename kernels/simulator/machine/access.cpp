#include "kernels/simulator/machine/access.h"

#include "kernels/simulator/machine/counters.h"
#include "kernels/simulator/machine/tracer.h"

namespace millrace::sim {
namespace {

using ptx::Space;

/// A stretch of addresses that one lane was allowed, and that the next will most likely use too.
struct Window {
    std::uint64_t address = 0, bytes = 0;
    std::byte* data = nullptr;
};

class Request {
public:
    Request(Warp& warp, unsigned bytes, Access access) : warp_(warp), bytes_(bytes), access_(access) {}

    /// The window that holds this lane's bytes.
    Window find(Space space, unsigned lane, std::uint64_t address) const {
        const Window window = space == Space::Shared      ? sharedWindow(address)
                              : space == Space::Local     ? localWindow(lane)
                              : space == Space::Parameter ? argumentWindow()
                                                          : globalWindow(address);
        const std::uint64_t offset = address - window.address;
        if (offset >= window.bytes || bytes_ > window.bytes - offset)
            outOfBounds(space, lane, address, window);
        if (address & (bytes_ - 1))
            fail(Problem::Misaligned, lane, text("misaligned, at offset ", offset));
        return window;
    }

    std::byte* pointer(Space space, unsigned lane, std::uint64_t address) const {
        const Window window = find(space, lane, address);
        return window.data + (address - window.address);
    }

private:
    Window globalWindow(std::uint64_t address) const {
        Region& recent = warp_.launch.recentRegions[warp_.pc - 1];
        if (address - recent.address >= recent.bytes)
            if (const Region* region = warp_.launch.memory.find(address))
                recent = *region;
        return {recent.address, recent.bytes, recent.data};
    }

    Window sharedWindow(std::uint64_t address) const {
        const std::uint64_t index = address >> sharedStrideBits;
        if (index >= warp_.launch.shared.size())
            return {};
        const Extent extent = warp_.launch.shared[index].extent;
        return {(index << sharedStrideBits) + sharedBias + extent.offset % 1024, extent.bytes,
                warp_.block.shared.data() + (extent.bytes ? extent.offset : 0)};
    }

    Window localWindow(unsigned lane) const {
        const auto& calls = warp_.calls[lane];
        const Routine& routine = calls.empty() ? warp_.program.routines.back() : *calls.back().callee;
        return {0, warp_.read(frameSlot)[lane] + routine.frameBytes, warp_.stack(lane)};
    }

    Window argumentWindow() const {
        return {0, warp_.launch.arguments.size(), warp_.launch.arguments.data()};
    }

    [[noreturn]] void outOfBounds(Space space, unsigned lane, std::uint64_t address,
                                  const Window& window) const {
        if (space < Space::Shared) {
            const Fault reason = warp_.launch.memory.explain(address);
            fail(reason.problem, lane, reason.what());
        }
        std::string name = space == Space::Local ? "the thread's local memory" : "the kernel's arguments";
        if (space == Space::Shared) {
            const std::uint64_t index = address >> sharedStrideBits;
            if (index == 0 || index >= warp_.launch.shared.size())
                fail(Problem::OutOfBounds, lane, "out of bounds, far from any shared variable");
            name = demangle(warp_.launch.shared[index].name);
            if (const std::size_t scope = name.rfind("::"); index > 1)
                name = "shared variable " + name.substr(scope == std::string::npos ? 0 : scope + 2);
        }
        fail(Problem::OutOfBounds, lane,
             text("out of bounds, at offset ", static_cast<std::int64_t>(address - window.address), " of ",
                  name, " (", window.bytes, " bytes)"));
    }

    [[noreturn]] void fail(Problem problem, unsigned lane, const std::string& why) const {
        const char* verb = access_ == Access::Read    ? "read"
                           : access_ == Access::Write ? "write"
                                                      : "atomic update";
        warp_.fail(problem, lane, text(verb, " of ", bytes_, bytes_ == 1 ? " byte " : " bytes ", why));
    }

    Warp& warp_;
    unsigned bytes_;
    Access access_;
};

constexpr std::uint64_t low32 = 0xFFFFFFFF;

/// The usual case: every lane is aligned and inside one window. There is no branch for each lane.
bool allInside(const Window& window, const std::uint64_t* base, std::uint64_t offset, std::uint64_t width,
               Mask lanes, unsigned bytes, Pointers& found) {
    const std::uint64_t last = window.bytes - bytes;
    const auto data = reinterpret_cast<std::uintptr_t>(window.data);
    std::uint64_t outside = 0, bits = 0;
    const auto place = [&](unsigned lane) {
        const std::uint64_t address = (base[lane] + offset) & width;
        const std::uint64_t inside = address - window.address;
        outside |= inside | (last - inside);
        bits |= address;
        found[lane] = reinterpret_cast<std::byte*>(data + inside);
    };
    if (lanes == allLanes) {
#pragma GCC ivdep
        for (unsigned lane = 0; lane < warpLanes; ++lane)
            place(lane);
    } else {
        forEachLane(lanes, place);
    }
    return (outside >> 63) == 0 && (bits & (bytes - 1)) == 0;
}

void count(Warp& warp, const Instruction& instruction, Mask global, Mask shared, unsigned bytes,
           Access access, const Pointers& found) {
    Lanes places;
    const std::uint64_t* base = warp.read(instruction.slots[0]);
    forEachLane(global, [&](unsigned lane) { places[lane] = base[lane] + instruction.value; });
    forEachLane(shared, [&](unsigned lane) { places[lane] = found[lane] - warp.block.shared.data(); });
    if (global)
        countGlobalRequest(*warp.counts(), places, global);
    if (shared)
        countSharedRequest(*warp.counts(), places, shared, bytes);
    if (Tracer* tracer = warp.launch.tracer; tracer && (global | shared))
        tracer->access(warp, global ? WarpStep::Touch::Global : WarpStep::Touch::Shared,
                       access != Access::Read, bytes, global ? global : shared, places);
}

} // namespace

Mask locate(Warp& warp, const Instruction& instruction, Mask lanes, unsigned bytes, Access access,
            Pointers& found) {
    const Request request(warp, bytes, access);
    const std::uint64_t* base = warp.read(instruction.slots[0]);
    const bool generic = instruction.space == Space::Generic;
    // Shared addresses may be held in 32-bit registers, whose upper halves mean nothing.
    const std::uint64_t width = instruction.space == Space::Shared ? low32 : ~std::uint64_t{0};
    const auto addressOf = [&](unsigned lane) { return (base[lane] + instruction.value) & width; };
    Mask global = 0, shared = 0;
    const auto place = [&](unsigned lane, Mask members) {
        const Space space = generic ? spaceOf(addressOf(lane)) : instruction.space;
        const std::uint64_t origin = generic ? windowOf(space) : 0;
        Window window = request.find(space, lane, addressOf(lane) - origin);
        window.address += origin;
        global |= space == Space::Global ? members : 0;
        shared |= space == Space::Shared ? members : 0;
        return std::pair(space, window);
    };

    const auto [space, window] = place(firstLane(lanes), lanes);
    if (space == Space::Local || !allInside(window, base, instruction.value, width, lanes, bytes, found)) {
        global = shared = 0;
        forEachLane(lanes, [&](unsigned lane) {
            const Window own = place(lane, laneBit(lane)).second;
            found[lane] = own.data + (addressOf(lane) - own.address);
        });
    }
    if (warp.counters)
        count(warp, instruction, global, shared, bytes, access, found);
    if (instruction.strong && access != Access::Write)
        warp.polling |= lanes;
    return shared;
}

const std::byte* locateGeneric(Warp& warp, unsigned lane, std::uint64_t address, unsigned bytes) {
    const Space space = spaceOf(address);
    return Request(warp, bytes, Access::Read).pointer(space, lane, address - windowOf(space));
}

} // namespace millrace::sim
