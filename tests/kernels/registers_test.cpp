#include "kernels/device_module.h"
#include "kernels/kernel_source.h"
#include "kernels/selftest/sample_program.h"
#include "tests/support/test.h"

#include <QProcess>
#include <QTemporaryDir>

namespace millrace::test {
namespace {

/// The PTX of each of our CUDA files, which the module holds uncompressed.
QList<QByteArray> linkedPtx() {
    QFile module(modulePath("cuda").c_str());
    QList<QByteArray> texts;
    if (module.open(QIODevice::ReadOnly))
        for (const QByteArray& text : module.readAll().split('\0'))
            if (text.contains("\n.version ") && text.contains(".entry _ZN8millrace"))
                texts << text.mid(text.indexOf("\n.version "));
    return texts;
}

/// What ptxas says of the spills of each kernel that is ours, by name.
QMap<QString, QString> spillsOf(const QByteArray& ptx, const QString& architecture,
                                const QStringList& more = {}) {
    const QTemporaryDir folder;
    QFile file(folder.filePath("in.ptx"));
    if (!file.open(QIODevice::WriteOnly) || file.write(ptx) < 0 || !file.flush())
        return {};
    QStringList ours;
    for (const auto& entry : QRegularExpression("\\.entry (?!_ZN3cub)(\\w+)").globalMatch(ptx))
        ours << entry.captured(1);
    QProcess ptxas;
    ptxas.start(MILLRACE_PTXAS, QStringList{"-v", "-arch", architecture, "-e", ours.join(','), "-o",
                                            folder.filePath("out.cubin"), file.fileName()} +
                                    more);
    ptxas.waitForFinished(-1);
    const QString report = ptxas.readAllStandardError();
    QMap<QString, QString> spills;
    for (const QString& name : ours)
        spills[name] =
            QRegularExpression("properties for " + name + "\\n.*frame, (.*)").match(report).captured(1);
    return spills;
}

const QString none = "0 bytes spill stores, 0 bytes spill loads";

} // namespace

class RegistersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void noKernelSpills_data() {
        QTest::addColumn<QString>("architecture");
        for (const char* architecture : {"sm_75", "sm_90"})
            QTest::newRow(architecture) << architecture;
    }
    void noKernelSpills() {
        QFETCH(QString, architecture);
        QList<QByteArray> texts = linkedPtx();
        for (const Program& program : {selftest::sampleProgram(0), selftest::hotMinuteProgram()})
            texts << loadModule("sim")
                         .compileKernel(cuda::KernelSource(program, cuda::textBounds(program)).text)
                         .code.c_str();
        QMap<QString, QString> spills;
        for (const QByteArray& ptx : texts) {
            const QMap<QString, QString> own = spillsOf(ptx, architecture);
            for (const QString& name : own.keys())
                QVERIFY2(own[name] == none, qPrintable(name + ": " + own[name]));
            spills.insert(own);
        }
        QVERIFY2(spills.size() > 40, qPrintable(QString::number(spills.size())));
    }

    void aSpillWouldShow() {
        QStringList squeezed;
        for (const QByteArray& ptx : linkedPtx())
            if (ptx.contains("scanMessages"))
                squeezed = spillsOf(ptx, "sm_75", {"-maxrregcount", "24"}).values();
        QVERIFY(!squeezed.filter(QRegularExpression("^[1-9]")).empty());
    }
};

} // namespace millrace::test

using millrace::test::RegistersTest;
MILLRACE_TEST(RegistersTest)
#include "registers_test.moc"
