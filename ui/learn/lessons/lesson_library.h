#pragma once

#include "pipeline/lessons/lesson.h"

#include <QString>

namespace millrace {

/// A lesson's folder.
struct LessonEntry {
    QString folder;
    QString section; ///< The folder above it, such as `gpu`.
    QString title;   ///< The folder's name, if it cannot be read.

    /// Whether it came with the program.
    bool isOurs() const { return folder.startsWith(':'); }
    bool isDone() const;
    void markDone() const;
};

/// Where a teacher's lessons are looked for, each in a folder of its own.
QString ownLessonsFolder();
/// Ours in their order, and then those.
std::vector<LessonEntry> findLessons();
/// Throws PipelineError, which names the folder.
Lesson loadLesson(const QString& folder);

} // namespace millrace
