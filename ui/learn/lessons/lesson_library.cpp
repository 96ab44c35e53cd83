#include "ui/learn/lessons/lesson_library.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSettings>
#include <QStandardPaths>

namespace millrace {
namespace {

constexpr auto doneKey = "lessons/done";

std::optional<std::string> readFile(const QString& folder, const std::string& name) {
    QFile file(folder + '/' + QString::fromStdString(name));
    return file.open(QIODevice::ReadOnly) ? std::optional(file.readAll().toStdString()) : std::nullopt;
}

void addLessons(std::vector<LessonEntry>& entries, const QDir& parent) {
    for (const QFileInfo& folder : parent.entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name)) {
        const std::string json = readFile(folder.filePath(), "pipeline.json").value_or("");
        const QString title =
            QJsonDocument::fromJson(QByteArray::fromStdString(json)).object()["title"].toString();
        entries.push_back({folder.filePath(), parent.dirName(), title.isEmpty() ? folder.fileName() : title});
    }
}

} // namespace

bool LessonEntry::isDone() const {
    return QSettings().value(doneKey).toStringList().contains(folder);
}

void LessonEntry::markDone() const {
    if (!isDone())
        QSettings().setValue(doneKey, QSettings().value(doneKey).toStringList() << folder);
}

QString ownLessonsFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/millrace/lessons";
}

std::vector<LessonEntry> findLessons() {
    std::vector<LessonEntry> entries;
    for (const QFileInfo& section : QDir(":/lessons").entryInfoList(QDir::Dirs, QDir::Name))
        addLessons(entries, section.filePath());
    addLessons(entries, ownLessonsFolder());
    return entries;
}

Lesson loadLesson(const QString& folder) {
    try {
        return readLesson([&](const std::string& name) { return readFile(folder, name); });
    } catch (const PipelineError& error) {
        throw PipelineError("Cannot open the lesson in " + folder.toStdString() + ". " + error.what());
    }
}

} // namespace millrace
