#pragma once

#include <QObject>

#include <cstdint>

namespace millrace {

/// How one panel asks for another: it emits a signal of the window's one Navigator.
class Navigator : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

Q_SIGNALS:
    /// A topic's newest messages.
    void browseTopic(const QString& topic);
    /// The message at that offset, or the first after it, selected among its neighbours.
    void openMessage(const QString& topic, int32_t partition, int64_t offset);
    void showTopicOverview(const QString& topic);
    /// All consumer groups, with `group` selected if it is not empty.
    void showGroups(const QString& group);
    /// A search of several topics for `value`, which was seen in `topic` at `time` (microseconds, or noTime).
    void findValue(const QString& value, const QString& topic, int64_t time);
    /// A Kafka stage for the topic, on the canvas.
    void addToPipeline(const QString& topic);
    /// The stage selected on the canvas, with its settings, and a Kernel stage's editor too. The cursor goes
    /// to `param`, if that is given.
    void showStage(const QString& id, const QString& param);
    /// The same with its Kernel tab.
    void showKernels(const QString& id);
    void showTimeline();
    void compareDevices();
    void showLab();
};

} // namespace millrace
