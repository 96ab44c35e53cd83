#include "kernels/simulator/decode/decoder.h"
#include "kernels/simulator/machine/access.h"
#include "kernels/simulator/machine/launch.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

/// The device functions that the driver provides on hardware.
namespace millrace::sim {
namespace {

/// One thread's view of a call.
class Call {
public:
    Call(Warp& warp, const Instruction& instruction, unsigned lane)
        : warp_(warp), site_(warp.program.calls[instruction.value]), lane_(lane),
          frame_(warp.stack(lane) + warp.read(frameSlot)[lane]) {}

    std::uint64_t argument(std::size_t index) const {
        if (index >= site_.arguments.size())
            warp_.fail(Problem::Trap, lane_, "too few arguments for a system call");
        std::uint64_t value = 0;
        std::memcpy(&value, frame_ + site_.arguments[index].offset,
                    std::min(8U, site_.arguments[index].bytes));
        return value;
    }

    void give(std::uint64_t result) const {
        for (const Extent& place : site_.results)
            std::memcpy(frame_ + place.offset, &result, std::min(8U, place.bytes));
    }

    template <class T>
    T read(std::uint64_t address) const {
        T value;
        std::memcpy(&value, locateGeneric(warp_, lane_, address, sizeof value), sizeof value);
        return value;
    }

    std::string string(std::uint64_t address, std::size_t longest = std::string::npos) const {
        std::string result;
        for (char c = 0; result.size() < longest && (c = read<char>(address++)) != 0;)
            result += c;
        return result;
    }

private:
    Warp& warp_;
    const CallSite& site_;
    unsigned lane_;
    std::byte* frame_;
};

/// Formats as printf does, from arguments that lie one after another, each aligned to its size.
class Formatter {
public:
    explicit Formatter(const Call& call) : call_(call), next_(call.argument(1)) {}

    std::string format(const std::string& pattern) {
        std::string result;
        for (std::size_t at = 0; at < pattern.size(); ++at) {
            const std::size_t end = pattern[at] == '%'
                                        ? pattern.find_first_not_of("-+ #0123456789.*hlzjt", at + 1)
                                        : std::string::npos;
            if (end == std::string::npos) {
                result += pattern[at];
                continue;
            }
            result += convert(pattern.substr(at, end - at), pattern[end]);
            at = end;
        }
        return result;
    }

    unsigned argumentsUsed = 0;

private:
    template <class T>
    T take() {
        ++argumentsUsed;
        next_ = (next_ + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
        return call_.read<T>(next_ - sizeof(T));
    }

    template <class T>
    static std::string print(const std::string& specification, T value) {
        std::string result(std::max(0, std::snprintf(nullptr, 0, specification.c_str(), value)), '\0');
        std::snprintf(result.data(), result.size() + 1, specification.c_str(), value);
        return result;
    }

    std::string convert(const std::string& prefix, char conversion) {
        const auto among = [](char c, std::string_view set) { return set.find(c) != std::string_view::npos; };
        std::string flags, halves;
        bool wide = false;
        for (const char c : prefix) {
            wide |= among(c, "lzjt");
            if (c == '*')
                flags += std::to_string(take<int>());
            else if (!among(c, "lzjt"))
                (c == 'h' ? halves : flags) += c;
        }
        if (among(conversion, "diouxX"))
            return wide ? print(flags + "ll" + conversion, take<long long>())
                        : print(flags + halves + conversion, take<int>());
        if (among(conversion, "fFeEgGaA"))
            return print(flags + conversion, take<double>());
        if (conversion == 'c')
            return print(flags + 'c', take<int>());
        if (conversion == 'p')
            return print(flags + 'p', reinterpret_cast<void*>(take<std::uint64_t>()));
        if (conversion != 's')
            return conversion == '%' ? "%" : prefix + conversion;
        const std::size_t dot = flags.find('.');
        const std::size_t longest =
            dot == std::string::npos ? dot : std::strtoul(&flags[dot + 1], nullptr, 10);
        const auto address = take<std::uint64_t>();
        return print(flags + 's', address ? call_.string(address, longest).c_str() : "(null)");
    }

    const Call& call_;
    std::uint64_t next_;
};

void print(Warp& warp, const Instruction& instruction, Mask lanes) {
    forEachLane(lanes, [&](unsigned lane) {
        const Call call(warp, instruction, lane);
        Formatter formatter(call);
        const std::string output = formatter.format(call.string(call.argument(0)));
        constexpr std::size_t mostKept = 16 << 10;
        if (std::string* kept = warp.launch.printed)
            kept->append(output, 0, mostKept - kept->size());
        else
            std::fwrite(output.data(), 1, output.size(), stdout);
        call.give(formatter.argumentsUsed);
    });
}

void failAssertion(Warp& warp, const Instruction& instruction, Mask lanes) {
    const Call call(warp, instruction, firstLane(lanes));
    warp.fail(Problem::Assertion, firstLane(lanes),
              text("assertion `", call.string(call.argument(0)), "` failed"));
}

void allocate(Warp& warp, const Instruction& instruction, Mask lanes) {
    Launch& launch = warp.launch;
    forEachLane(lanes, [&](unsigned lane) {
        const Call call(warp, instruction, lane);
        const std::uint64_t bytes = call.argument(0);
        const bool fits = bytes <= launch.settings.memoryBytes -
                                       std::min(launch.settings.memoryBytes, launch.memory.deviceBytes());
        const Region* region =
            fits ? launch.memory.allocate(bytes, MemoryKind::Device, launch.random) : nullptr;
        call.give(region ? region->address : 0);
    });
}

void release(Warp& warp, const Instruction& instruction, Mask lanes) {
    Launch& launch = warp.launch;
    forEachLane(lanes, [&](unsigned lane) {
        const std::uint64_t address = Call(warp, instruction, lane).argument(0);
        const Region* region = launch.memory.find(address);
        if (address && (!region || region->address != address || region->kind != MemoryKind::Device))
            warp.fail(Problem::Freed, lane,
                      text("free of ", hex(address), ", which is not a live allocation"));
        launch.memory.release(address);
    });
    std::ranges::fill(launch.recentRegions, Region());
}

} // namespace

Handler systemCall(std::string_view name) {
    return name == "vprintf"        ? print
           : name == "__assertfail" ? failAssertion
           : name == "malloc"       ? allocate
           : name == "free"         ? release
                                    : nullptr;
}

} // namespace millrace::sim
