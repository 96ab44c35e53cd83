#include "pipeline/inspect/inspection.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace millrace {
namespace {

constexpr int lanes = 32;
/// On a multiprocessor of compute capability 7.5.
constexpr int residentWarps = 32;

using Role = KernelParam::Role;
using RowsByAddress = std::unordered_map<uint64_t, int32_t>;

HostTable lastRows(const HostTable& table, int32_t most) {
    HostTable last{std::min(table.rows, most)};
    for (const HostColumn& column : table.columns) {
        HostColumn& own = last.columns.emplace_back(column.name, column.type);
        for (int32_t row = table.rows - last.rows; row < table.rows; ++row)
            own.append(column.value(row));
    }
    return last;
}

/// Calls `visit` with each lane and its address, unless several lanes all want the same: that is a count or a
/// word of validity bits, and says nothing of a lane's row.
template <class Visit>
void forEachAddress(const sim::WarpStep& step, Visit visit) {
    if (step.touch != sim::WarpStep::Touch::Global)
        return;
    const int64_t first = step.places.at(std::countr_zero(step.touching));
    bool differ = std::has_single_bit(step.touching);
    for (int lane = 0; lane < lanes; ++lane)
        differ = differ || ((step.touching >> lane & 1) != 0 && step.places.at(lane) != first);
    for (int lane = 0; differ && lane < lanes; ++lane)
        if ((step.touching >> lane & 1) != 0)
            visit(lane, step.origin + step.places.at(lane));
}

void findRows(const Inspection& inspection, const sim::WarpTrace& warp, bool outputs,
              const RowsByAddress& passedOn, std::span<int32_t> rows) {
    for (const sim::WarpStep& step : warp.steps)
        forEachAddress(step, [&](int lane, uint64_t address) {
            if (rows[lane] >= 0 || step.writes != outputs)
                return;
            const Inspection::Memory* memory = inspection.memoryAt(address);
            if (memory != nullptr && memory->rowBytes > 0 && memory->output == outputs)
                rows[lane] = static_cast<int32_t>((address - memory->address) / memory->rowBytes);
            else if (const auto known = passedOn.find(address); known != passedOn.end() && !outputs)
                rows[lane] = known->second;
            if (rows[lane] >= inspection.rows.rows)
                rows[lane] = -1;
        });
}

} // namespace

unsigned Inspection::threads() const {
    const auto& [x, y, z] = launch.report.block;
    return x * y * z;
}

uint64_t Inspection::blocks() const {
    const auto& [x, y, z] = launch.report.grid;
    return uint64_t{x} * y * z;
}

double Inspection::occupancy() const {
    return static_cast<double>(launch.residentBlocks) * warpsOfBlock() / residentWarps;
}

const Inspection::Memory* Inspection::memoryAt(uint64_t address) const {
    const auto found =
        std::ranges::find_if(memory, [&](const Memory& part) { return address - part.address < part.bytes; });
    return found != memory.end() ? &*found : nullptr;
}

Inspection inspectKernel(const KernelLaunch& launch, const HostTable& sample) {
    Inspection inspection;
    inspection.rows = lastRows(sample, static_cast<int32_t>(sim::LaunchTrace::mostBlocks * launch.threads));
    sim::Sandbox run = launch.prepare(inspection.rows);
    run.traces = run.detectRaces = true;
    inspection.fault = launch.run(run);
    inspection.printed = run.printed;
    for (HostColumn& column : launch.outputsOf(run, inspection.rows.rows).columns)
        inspection.rows.columns.push_back(std::move(column));
    for (size_t index = 0; index < run.arguments.size(); ++index) {
        const KernelParam& param = launch.kernel->params[index];
        const auto given = launch.values.find(param.name);
        if (run.arguments[index].buffer)
            inspection.memory.push_back(
                {param.name, run.arguments[index].address, run.arguments[index].bytes.size(),
                 static_cast<uint64_t>(elementBytes(param.element)), param.role == Role::Output});
        else if (param.role == Role::Value)
            inspection.variant += fmt::format(", {} = {:g}", param.name,
                                              given != launch.values.end() ? given->second : param.usual);
    }
    // A kernel that was refused has no report.
    run.report.grid = {run.blocks, 1, 1};
    run.report.block = {run.threads, 1, 1};
    inspection.launch = {std::move(static_cast<sim::LaunchTrace&>(run)), launch.kernel->ptx,
                         launch.kernel->source};
    findThreadRows({&inspection, 1});
    return inspection;
}

void findThreadRows(std::span<Inspection> launches) {
    RowsByAddress passedOn;
    for (Inspection& inspection : launches) {
        const std::vector<sim::WarpTrace>& warps = inspection.launch.warps;
        inspection.threadRows.assign(warps.size() * lanes, -1);
        const auto rowsOf = [&](size_t warp) {
            return std::span(inspection.threadRows).subspan(warp * lanes, lanes);
        };
        for (size_t warp = 0; warp < warps.size(); ++warp)
            for (const bool outputs : {true, false})
                findRows(inspection, warps[warp], outputs, passedOn, rowsOf(warp));
        for (size_t warp = 0; warp < warps.size(); ++warp)
            for (const sim::WarpStep& step : warps[warp].steps)
                forEachAddress(step, [&](int lane, uint64_t address) {
                    if (!step.writes)
                        return;
                    // What several rows write to, such as a group's total, stands for none of them.
                    const auto [place, isNew] = passedOn.emplace(address, rowsOf(warp)[lane]);
                    place->second = isNew || place->second == rowsOf(warp)[lane] ? place->second : -1;
                });
    }
}

} // namespace millrace
