#include "ui/learn/inspection.h"

#include "pipeline/text/text.h"
#include "ui/browser/preview.h"
#include "ui/plots/axis_text.h"

#include <QCoreApplication>

namespace millrace {
namespace {

constexpr unsigned mostBlocks = 4;
/// On a multiprocessor of compute capability 7.5.
constexpr int residentWarps = 32;

struct Words {
    Q_DECLARE_TR_FUNCTIONS(Inspection)
};

HostTable lastRows(const HostTable& table, int32_t most) {
    HostTable last{std::min(table.rows, most)};
    for (const HostColumn& column : table.columns) {
        HostColumn& own = last.columns.emplace_back(column.name, column.type);
        for (int32_t row = table.rows - last.rows; row < table.rows; ++row)
            own.append(column.value(row));
    }
    return last;
}

QString ratio(uint64_t part, uint64_t whole) {
    return QString::number(static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1)), 'f',
                           1);
}

} // namespace

Inspection::Inspection(KernelLaunch given, const HostTable& sample)
    : launch(std::move(given)), rows(lastRows(sample, static_cast<int32_t>(mostBlocks * launch.threads))),
      run(launch.prepare(rows)) {
    run.traces = run.detectRaces = true;
    fault = launch.run(run);
    outputs = launch.outputsOf(run, rows.rows);
}

int Inspection::rowOf(int warp, int lane) const {
    const int thread = warp % warpsOfBlock() * 32 + lane;
    const auto threads = static_cast<int>(launch.threads);
    return thread < threads ? warp / warpsOfBlock() * threads + thread : -1;
}

QString Inspection::describeThread(int warp, int lane) const {
    const int row = rowOf(warp, lane);
    if (row < 0)
        return Words::tr("The block has no thread for this lane.");
    QStringList parts;
    for (const HostTable* table : {&rows, &outputs})
        for (const HostColumn& column : table->columns) {
            if (row >= rows.rows)
                break;
            const QString value = column.type == Type::Float64
                                      ? readingText(column.real(row))
                                      : QString::fromStdString(formatValue(column.value(row)));
            const QString name = QString::fromStdString(column.name);
            parts << (name == "_partition" || name == "_offset" ? name.mid(1) + ' ' + value
                                                                : name + " = " + value);
        }
    return Words::tr("Block %1, thread %2: %3")
        .arg(warp / warpsOfBlock())
        .arg(row % launch.threads)
        .arg(parts.isEmpty() ? Words::tr("past the last row") : parts.join(", "));
}

QString Inspection::summary() const {
    const sim::Counts& total = run.report.total;
    const int resident = static_cast<int>(run.residentBlocks) * warpsOfBlock();
    return Words::tr("%1 rows in %2 × %3 threads · occupancy at most %4% · %5 bytes shared\n")
               .arg(rows.rows)
               .arg(run.blocks)
               .arg(run.threads)
               .arg(100 * resident / residentWarps)
               .arg(run.sharedBytes) +
           Words::tr("%1 instructions · %2 of 32 lanes active · %3 divergent branches\n")
               .arg(exactCount(static_cast<int64_t>(total.instructions)),
                    ratio(total.activeLanes, total.instructions))
               .arg(total.divergentBranches) +
           Words::tr("%1 sectors a request · %2 bank conflicts")
               .arg(ratio(total.sectors, total.globalRequests))
               .arg(total.bankConflicts);
}

} // namespace millrace
