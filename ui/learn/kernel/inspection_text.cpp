#include "ui/learn/kernel/inspection_text.h"

#include "pipeline/text/text.h"
#include "ui/browser/preview.h"
#include "ui/plots/axis_text.h"

#include <QCoreApplication>
#include <QFile>
#include <QRegularExpression>

#include <bit>

namespace millrace {
namespace {

struct Words {
    Q_DECLARE_TR_FUNCTIONS(Inspection)
};

QString ratio(uint64_t part, uint64_t whole) {
    return QString::number(static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1)), 'f',
                           1);
}

QString cellText(const HostColumn& column, int32_t row) {
    constexpr int longest = 24;
    const QString name = QString::fromStdString(column.name);
    const QString value = column.type == Type::Float64 && !column.isNull(row)
                              ? readingText(column.real(row))
                              : QString::fromStdString(formatValue(column.value(row))).left(longest);
    return name == "_partition" || name == "_offset" ? name.mid(1) + ' ' + value : name + " = " + value;
}

} // namespace

QString kernelName(const Inspection& inspection) {
    static const QRegularExpression scopes(R"(\w+::)");
    return QString::fromStdString(inspection.launch.report.kernel).remove(scopes);
}

QString launchShape(const Inspection& inspection) {
    return QString("%1 × %2").arg(inspection.blocks()).arg(inspection.threads());
}

QString launchSummary(const Inspection& inspection) {
    const sim::Counts& total = inspection.launch.report.total;
    return (inspection.rows.rows == 1 ? Words::tr("Last row")
                                      : Words::tr("Last %1 rows").arg(inspection.rows.rows)) +
           Words::tr(" in %1 threads · occupancy at most %2%\n")
               .arg(launchShape(inspection))
               .arg(qRound(100 * inspection.occupancy())) +
           Words::tr("%1 instructions · %2 of 32 lanes active · %3 divergent branches\n")
               .arg(exactCount(static_cast<int64_t>(total.instructions)),
                    ratio(total.activeLanes, total.instructions))
               .arg(total.divergentBranches) +
           Words::tr("%1 requests to memory · %2 sectors a request\n")
               .arg(exactCount(static_cast<int64_t>(total.globalRequests)),
                    ratio(total.sectors, total.globalRequests)) +
           Words::tr("%1 bytes of shared memory · %2 bank conflicts")
               .arg(inspection.launch.sharedBytes)
               .arg(total.bankConflicts);
}

QString threadText(const Inspection& inspection, int warp, int lane) {
    const unsigned thread = warp % inspection.warpsOfBlock() * 32 + lane;
    const size_t place = warp * size_t{32} + lane;
    if (thread >= inspection.threads() || place >= inspection.threadRows.size())
        return Words::tr("The block has no thread for this lane.");
    QStringList parts;
    if (const int32_t row = inspection.threadRows[place]; row >= 0) {
        parts << Words::tr("row %1").arg(row);
        for (const char* name : {"_partition", "_offset"})
            if (const HostColumn* column = inspection.rows.find(name))
                parts << cellText(*column, row);
        for (const HostColumn& column : inspection.rows.columns)
            if (column.type <= Type::String && !column.name.starts_with('_'))
                parts << cellText(column, row);
    }
    return Words::tr("Block %1, thread %2: %3")
        .arg(warp / inspection.warpsOfBlock())
        .arg(thread)
        .arg(parts.isEmpty() ? Words::tr("no row of its own") : parts.join(", "));
}

QString accessText(const Inspection& inspection, const sim::WarpStep& step) {
    if (step.touch == sim::WarpStep::Touch::None)
        return Words::tr("No access to memory.");
    const QString verb = step.writes ? Words::tr("Writes") : Words::tr("Reads");
    if (step.touch == sim::WarpStep::Touch::Shared)
        return step.counts.bankConflicts == 0
                   ? Words::tr("%1 shared memory, with no conflict among its 32 banks.").arg(verb)
                   : Words::tr("%1 shared memory, with a %2-way bank conflict.")
                         .arg(verb)
                         .arg(step.counts.worstBankWays);
    const Inspection::Memory* memory =
        inspection.memoryAt(step.origin + step.places.at(std::countr_zero(step.touching)));
    return Words::tr("%1 %2: %3 bytes from %4 of its 32-byte sectors.")
        .arg(verb, memory != nullptr ? QString::fromStdString(memory->name) : Words::tr("global memory"))
        .arg(std::popcount(step.touching) * step.bytes)
        .arg(step.counts.sectors);
}

SourceFile sourceFile(const Inspection& inspection, unsigned file) {
    const std::vector<std::string>& files = inspection.launch.files;
    const QString path = file < files.size() ? QString::fromStdString(files[file]) : QString();
    const QString name = path.section('/', -1);
    if (!inspection.launch.source.empty() &&
        (name == "kernel.cu" || name == "expression.cu" || path.isEmpty()))
        return {name, QString::fromStdString(inspection.launch.source), true};
    if (QFile own(":/source/" + path.mid(path.lastIndexOf("kernels/")));
        path.contains("kernels/") && own.open(QIODevice::ReadOnly))
        return {name, QString::fromUtf8(own.readAll()), true};
    return {name,
            Words::tr("// %1 is part of NVIDIA's CUDA toolkit,\n// whose source does not come with Millrace.")
                .arg(name)};
}

QString plainPtx(const std::string& ptx) {
    static const QRegularExpression places(R"(^\s*\.loc\s.*\n)", QRegularExpression::MultilineOption);
    return QString::fromStdString(ptx).remove(places).replace('\t', "  ");
}

} // namespace millrace
