#include "kernels/cpu/cpu_device.h"
#include "pipeline/lessons/lesson.h"
#include "pipeline/lessons/measures.h"
#include "tests/support/kafka_reading.h"
#include "tests/support/messages.h"
#include "tests/support/test.h"

using namespace millrace;
using namespace millrace::test;

namespace {

Lesson lessonWith(const std::string& task, const std::string& source = "k.cu") {
    const std::map<std::string, std::string> files{
        {"lesson.md", "\xEF\xBB\xBFText"},
        {"k.cu", "one\r\ntwo\rthree\r\n"},
        {"pipeline.json",
         test::json(
             "{'millrace': 1, 'title': 'T', 'stages': [{'id': 'k', 'type': 'kernel', 'params': {'source': '" +
             source + "'}}], 'lesson': " + task + "}")}};
    return readLesson([&](const std::string& name) {
        return files.contains(name) ? std::optional(files.at(name)) : std::nullopt;
    });
}

std::string goal(const std::string& rest) {
    return "{'goals': [{'text': 'Do it.', " + rest + "}]}";
}

} // namespace

class LessonTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aLessonIsReadFromItsFiles() {
        const Lesson lesson =
            lessonWith("{'kafka': {'rate': 5, 'key': 'order', 'stopped': [2]}, 'goals': [{'text': 'Do it.', "
                       "'check': 'kafka.lag < k.lanes', 'solution': {'stages': {'k': {'block': 64}}, "
                       "'press': 'elect'}}]}");
        QCOMPARE(lesson.text, "Text");
        QCOMPARE(lesson.pipeline.find("k")->text("source"), "one\ntwo\nthree");
        QVERIFY(lesson.lab == LabSettings({.rate = 5, .keyByOrder = true, .stopped = {2}}) &&
                lesson.pipeline.extras.empty());
        QVERIFY(lesson.goals.at(0).solution.params.at("k").at("block") == Param("64"));
        QVERIFY(lesson.goals.at(0).solution.press == LabAction::Elect);
    }

    void aFaultIsNamed() {
        const std::string check = "'check': 'k.lanes > 1'";
        const std::pair<std::string, const char*> faults[] = {
            {"[]", "The lesson must be an object."},
            {"{'gaols': []}", "Did you mean goals?"},
            {"{'goals': []}", "needs a list of goals"},
            {"{'device': 'gpu'}", "device is gpu, but must be one of"},
            {"{'kafka': {'skew': 70}}", "skew must be a number from 0 to 1."},
            {"{'kafka': {'stopped': [4]}}", "A broker must be a number from 1 to 3."},
            {goal("'check': 5"), "Goal 1: check must be a text."},
            {goal("'check': 'k.lanes +'"), "Goal 1: "},
            {goal("'check': 'k.lanes'"), "must be a condition"},
            {goal("'check': 'kafka.lag = 0'"), "There is no measure kafka.lag."},
            {goal(check + ", 'solution': {'stages': {'q': {}}}"), "has no setting q."},
            {goal(check + ", 'solution': {'stages': {'k': {'source': 'gone.cu'}}}"), "has no file gone.cu."},
            {goal(check + ", 'solution': {'press': 'burst'}"), "needs a kafka setting"},
        };
        for (const auto& fault : faults)
            MILLRACE_CONTAINS(failureOf([&] { lessonWith(fault.first); }), fault.second);
        MILLRACE_CONTAINS(failureOf([&] { lessonWith(goal(check), "../k.cu"); }),
                          "must lie in the lesson's own folder");
    }

    void aCheckNeverHoldsOnWhatIsNotKnown() {
        const std::shared_ptr<Device> device = makeCpuDevice();
        const Check check("not a.value > 0 and b.value = 2");
        QVERIFY(check.holds({{"a.value", 0}, {"b.value", 2}}, *device));
        QVERIFY(!check.holds({{"a.value", 1}, {"b.value", 2}}, *device));
        QVERIFY(!check.holds({{"b.value", 2}}, *device));
    }
};

MILLRACE_TEST(LessonTest)
#include "lesson_test.moc"
