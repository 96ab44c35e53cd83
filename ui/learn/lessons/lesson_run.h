#pragma once

#include "pipeline/lessons/measures.h"
#include "ui/browser/errand.h"
#include "ui/learn/lessons/lesson_library.h"

#include <QElapsedTimer>
#include <QObject>

namespace millrace {

class Lab;
class Workbench;

/// One go at a lesson, with no widgets: it sets the workbench up, and checks the goals against what runs
/// there.
class LessonRun : public QObject {
    Q_OBJECT

public:
    /// Replaces the document. One of our own lessons also starts to run; any other waits for the user.
    LessonRun(Workbench* workbench, LessonEntry entry, Lesson lesson);

    const LessonEntry& entry() const { return entry_; }
    const Lesson& lesson() const { return lesson_; }
    /// Goals are met in order, and stay so unless the lab is reset.
    size_t goalsMet() const { return met_; }
    bool isDone() const { return met_ == lesson_.goals.size(); }
    /// What the next goal's check reads, as it was last tried. A measure that is not known has no value.
    const std::vector<std::pair<std::string, std::optional<double>>>& readings() const { return readings_; }
    /// Why the next goal cannot be checked now, or nothing.
    const QString& obstacle() const { return obstacle_; }

    /// Does what the next goal takes. Edits of the pipeline can be undone.
    void solve();

Q_SIGNALS:
    void changed();

private:
    struct Probe {
        Errand errand;
        uint64_t revision = 0;
        std::shared_ptr<const ViewData> rows;
        Measures measures;
        bool done = false;
    };

    void poll();
    QString findObstacle(const LabState* lab) const;
    /// Nothing while a kernel has yet to be inspected.
    std::optional<Measures> measure(const LabState* lab);
    void inspect(const StageSpec& stage, const std::shared_ptr<const ViewData>& rows, Probe& probe);

    Workbench* workbench_;
    LessonEntry entry_;
    Lesson lesson_;
    std::vector<Check> checks_;
    std::shared_ptr<Device> device_; ///< For the checks.
    std::shared_ptr<Lab> lab_;
    int64_t labResets_ = 0;
    bool toBeRun_;
    size_t met_ = 0;
    std::vector<std::pair<std::string, std::optional<double>>> readings_;
    QString obstacle_;
    std::map<std::string, Probe> probes_;
    QElapsedTimer sinceCheck_;
};

} // namespace millrace
