#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/test.h"
#include "tests/ui/window/user.h"
#include "ui/theme/theme.h"
#include "ui/window/learn_actions.h"

#include <QtWidgets>

using namespace millrace;
using namespace millrace::test;

namespace {

/// The playground's camera is silent at a rate of 0.
constexpr double playgroundRate = 10;

LessonRun& begin(User& user, const QString& folder) {
    user.workbench.document()->undoStack()->setClean();
    user.window.learn()->start({folder, {}, {}});
    if (user.window.learn()->lesson() == nullptr)
        qFatal("%s", qPrintable(user.failure()));
    return *user.window.learn()->lesson();
}

/// Whether the next goal's check has been tried on real figures, or cannot be since a stage is refused.
bool wasTried(const LessonRun& run) {
    return run.obstacle().startsWith("Stage ") || run.obstacle().startsWith("Press Allow") ||
           (!run.readings().empty() && std::ranges::all_of(run.readings(), [](const auto& reading) {
               return reading.second.has_value();
           }));
}

/// Lets the check be tried several times running, or the goal be met.
void letItTry(const LessonRun& run) {
    const size_t goal = run.goalsMet();
    int tries = 0;
    const QObject watcher;
    QObject::connect(&run, &LessonRun::changed, &watcher, [&] { tries = wasTried(run) ? tries + 1 : 0; });
    WAIT_UNTIL(tries >= 4 || run.goalsMet() > goal);
}

QString standing(const LessonRun& run) {
    QString text = run.obstacle();
    for (const auto& [name, value] : run.readings())
        text += QString(" %1 = %2").arg(name.c_str()).arg(value.value_or(NAN));
    return text;
}

double readingOf(const LessonRun& run, const std::string& name) {
    for (const auto& [measure, value] : run.readings())
        if (measure == name)
            return value.value_or(NAN);
    return NAN;
}

void edit(User& user, const std::string& id, const QString& old, const QString& text) {
    QString source = QString::fromStdString(user.pipeline().find(id)->text("source"));
    MILLRACE_CONTAINS(source, old);
    user.workbench.document()->setParam(id, "source", source.replace(old, text).toStdString());
}

QString writeOwnLesson(const QString& name, const std::string& check) {
    const QDir folder(ownLessonsFolder() + '/' + name);
    folder.mkpath(".");
    const auto write = [&](const char* file, const std::string& text) {
        QFile out(folder.filePath(file));
        QVERIFY(out.open(QIODevice::WriteOnly) && out.write(text.c_str()) > 0);
    };
    const std::string kernel =
        "__global__ void k(int n, const float* x, float* y) { if (threadIdx.x < n) y[threadIdx.x] = ";
    write("lesson.md", "Double it. <img src=x>");
    write("in.csv", "x\n1\n2\n");
    write("k.cu", kernel + "x[threadIdx.x]; }");
    write("solved.cu", kernel + "2 * x[threadIdx.x]; }");
    write("pipeline.json",
          test::json(
              "{'millrace': 1, 'title': 'Doubling', 'stages': [{'id': 'in', 'type': 'file', 'params': "
              "{'path': 'in.csv'}},"
              "{'id': 'k', 'type': 'kernel', 'inputs': ['in'], 'params': {'source': 'k.cu'}},"
              "{'id': 'total', 'type': 'number', 'inputs': ['k'], 'params': {'value': 'sum(y)'}}],"
              "'lesson': {'goals': [{'text': 'Get 6.', 'check': '" +
              check +
              "', 'solution': {'stages': {'k': {'source': 'solved.cu'}, 'in': {'path': 'in.csv'}}}}]}}"));
    return folder.path();
}

} // namespace

class LessonsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachGoalFailsUntilItIsSolved_data() {
        QTest::addColumn<QString>("folder");
        QCOMPARE(findLessons().size(), 12);
        for (const LessonEntry& entry : findLessons())
            QTest::newRow(qPrintable(entry.folder.section('/', -1))) << entry.folder;
    }

    void eachGoalFailsUntilItIsSolved() {
        QFETCH(const QString, folder);
        User user(playgroundRate);
        const LessonRun& run = begin(user, folder);
        for (const auto& link : QRegularExpression("\\]\\((\\w+):(\\w+)(#\\w+)?\\)")
                                    .globalMatch(QString::fromStdString(run.lesson().text)))
            QVERIFY2(link.captured(1) == "show"
                         ? QStringList({"lab", "timeline", "compare"}).contains(link.captured(2))
                         : user.pipeline().find(link.captured(2).toStdString()) != nullptr,
                     qPrintable(link.captured()));
        for (size_t goal = 0; goal < run.lesson().goals.size(); ++goal) {
            letItTry(run);
            QCOMPARE(run.goalsMet(), goal);
            QVERIFY(!run.entry().isDone());
            user.click("solveGoal");
            QTRY_VERIFY2_WITH_TIMEOUT(run.goalsMet() > goal, qPrintable(standing(run)), patience);
        }
        QVERIFY(user.find("lessonDone") && run.entry().isDone());
        QCOMPARE(user.failure(), "");
    }

    void aFastButWrongKernelMeetsNoGoal() {
        User user;
        const LessonRun& run = begin(user, ":/lessons/gpu/3-coalescing");
        letItTry(run);
        // Lanes 8 floats apart have a sector each.
        QCOMPARE(readingOf(run, "scale.sectors"), 32);
        edit(user, "scale", "lane * (blockDim.x / 32) + warp", "lane");
        WAIT_UNTIL(readingOf(run, "scale.sectors") == 4);
        letItTry(run);
        // Seven of a block's eight warps leave their rows out.
        QCOMPARE(readingOf(run, "wrong.value"), 4'096 * 7 / 8);
        QCOMPARE(run.goalsMet(), 0);
    }

    void resettingTheLabWorksNoLagOff() {
        User user;
        const LessonRun& run = begin(user, ":/lessons/streaming/2-lag");
        letItTry(run);
        user.click("labBurst");
        WAIT_UNTIL(run.goalsMet() == 1);
        user.click("labReset");
        WAIT_UNTIL(run.goalsMet() != 1);
        QCOMPARE(run.goalsMet(), 0);
    }

    void aLessonLeavesTheWindowAsItFoundIt() {
        User user(5'000);
        begin(user, ":/lessons/gpu/6-batches");
        QVERIFY(user.workbench.device() == "sim" && !user.find("topicList"));
        user.click("nextLesson");
        QCOMPARE(user.find<QLabel>("lessonTitle")->text(), "Convolution");
        QVERIFY(user.workbench.device() == "cpu" && user.workbench.link()->playgroundRate() == 5'000);
        begin(user, ":/lessons/gpu/6-batches");
        user.workbench.open({});
        QVERIFY(!user.find("lessonPanel") && user.find("topicSearch") && user.workbench.device() == "cpu");
    }

    void aTeachersLessonRunsOnlyWithConsent() {
        User user;
        const QString folder = writeOwnLesson("doubling", "total.value = 6");
        QCOMPARE(findLessons().back().title, "Doubling");
        const LessonRun& run = begin(user, folder);
        MILLRACE_CONTAINS(user.find<QTextBrowser>("lessonText")->toPlainText(), "<img src=x>");
        letItTry(run);
        QCOMPARE(user.workbench.snapshot()->state, RunState::Idle);
        user.click("allowKernels");
        user.click("runButton");
        WAIT_UNTIL(readingOf(run, "total.value") == 3);
        user.click("solveGoal");
        letItTry(run);
        QCOMPARE(run.goalsMet(), 0);
        user.click("allowKernels");
        WAIT_UNTIL(run.isDone());

        user.window.learn()->start({writeOwnLesson("slip", "totl.value = 6"), {}, {}});
        MILLRACE_CONTAINS(user.failure(),
                          "pipeline.json: Goal 1: There is no measure totl.value. Did you mean total.value?");
        QCOMPARE(user.window.learn()->lesson(), &run);
    }

    void presentationModeEnlargesTheTypeAndGivesItBack() {
        User user;
        begin(user, ":/lessons/gpu/3-coalescing");
        const auto sizes = [&] {
            QList<int> pixels;
            for (const char* name :
                 {"lessonTitle", "goalText", "goalReading", "solveGoal", "metricsTabs", "statusFigures"})
                pixels << user.find(name)->font().pixelSize();
            return pixels << user.find<QTextBrowser>("lessonText")->document()->defaultFont().pixelSize();
        };
        const QList<int> usual = sizes();
        user.press(Qt::Key_F11);
        for (const Theme::Mode mode : {Theme::Mode::Dark, Theme::Mode::Light})
            Theme::instance().setMode(mode);
        for (int index = 0; index < usual.size(); ++index)
            QVERIFY2(sizes()[index] >= usual[index] * 4 / 3, qPrintable(QString::number(index)));
        user.press(Qt::Key_F11);
        QCOMPARE(sizes(), usual);
    }
};

MILLRACE_TEST(LessonsTest)
#include "lessons_test.moc"
