// Usage: PROGRAM NAME_test [Qt Test's arguments]
#include "pipeline/stopping/stragglers.h"
#include "tests/support/test.h"

#include <QApplication>
#include <QDir>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <cstdio>
#include <map>

namespace millrace::test {
namespace {

struct Enrolled {
    QString file;
    std::function<std::unique_ptr<QObject>()> create;
};

auto& enrolled() {
    static std::map<QString, Enrolled> tests;
    return tests;
}

/// moc misreads some raw strings, and then leaves test functions out without a word.
void checkNoneIsMissed(const QObject& test, const QString& path) {
    QFile file(sourceRoot() + "/" + path.mid(path.lastIndexOf("tests/")));
    if (!file.open(QIODevice::ReadOnly))
        qFatal("Cannot read %s", qPrintable(file.fileName()));
    const QString section = QString(file.readAll())
                                .section("private Q_SLOTS:", 1)
                                .section(QRegularExpression("\n(}|private:)"), 0, 0);
    for (const auto& match : QRegularExpression(R"(\n    void (\w+\(\)))").globalMatch(section))
        if (test.metaObject()->indexOfSlot(qPrintable(match.captured(1))) < 0)
            qFatal("moc missed %s: spell the raw strings before it as plain ones",
                   qPrintable(match.captured(1)));
}

} // namespace

bool enrol(const char* file, std::function<std::unique_ptr<QObject>()> create) {
    const QString name = QFileInfo(file).baseName();
    if (!enrolled().emplace(name, Enrolled{file, std::move(create)}).second)
        qFatal("Two tests in one program are named %s", qPrintable(name));
    return true;
}

} // namespace millrace::test

namespace {

int runTest(int argc, char** argv) {
    const auto& tests = millrace::test::enrolled();
    const auto found = argc > 1 ? tests.find(argv[1]) : tests.end();
    if (found == tests.end()) {
        std::fputs("Name one of these tests:\n", stderr);
        for (const auto& test : tests)
            std::fprintf(stderr, "  %s\n", qPrintable(test.first));
        return 2;
    }
    // Tests never see or change the user's settings or keychain, and open no window unless asked to.
    const QTemporaryDir home;
    qputenv("XDG_CONFIG_HOME", home.filePath("config").toUtf8());
    qputenv("XDG_DATA_HOME", home.filePath("data").toUtf8());
    qputenv("XDG_RUNTIME_DIR", home.path().toUtf8());
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    if (!qEnvironmentVariableIsSet("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QStringList arguments = QApplication::arguments();
    arguments.removeAt(1);
    const auto test = found->second.create();
    millrace::test::checkNoneIsMissed(*test, found->second.file);
    return QTest::qExec(test.get(), arguments);
}

} // namespace

int main(int argc, char** argv) {
    return millrace::leaveStragglers(runTest(argc, argv), std::chrono::seconds(5));
}
