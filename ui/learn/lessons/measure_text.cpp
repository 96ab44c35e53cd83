#include "ui/learn/lessons/measure_text.h"

#include <QCoreApplication>
#include <QMap>

namespace millrace {
namespace {

struct Text {
    Q_DECLARE_TR_FUNCTIONS(MeasureText)
};

} // namespace

QString measureText(const std::string& measure, const Pipeline& pipeline) {
    const QString name = QString::fromStdString(measure);
    const QString owner = name.section('.', 0, -2);
    const QString figure = name.section('.', -1);
    const StageSpec* stage = pipeline.find(owner.toStdString());
    if (stage != nullptr && figure == "value")
        return stage->text("title").empty() ? owner : QString::fromStdString(stage->text("title"));
    const QMap<QString, QString> words{
        {"rows_in", Text::tr("Rows into %1").arg(owner)},
        {"rows_out", Text::tr("Rows out of %1").arg(owner)},
        {"late", Text::tr("Late rows")},
        {"width", Text::tr("Width of the map")},
        {"least", Text::tr("Least in the map")},
        {"greatest", Text::tr("Greatest in the map")},
        {"mean", Text::tr("Mean of the map")},
        {"lanes", Text::tr("Active lanes")},
        {"sectors", Text::tr("Sectors a request")},
        {"requests", Text::tr("Requests to memory")},
        {"conflicts", Text::tr("Bank conflicts")},
        {"shared_requests", Text::tr("Requests to shared memory")},
        {"occupancy", Text::tr("Occupancy, %")},
        {"messages", Text::tr("Messages read")},
        {"problems", Text::tr("Problems")},
        {"finished", Text::tr("Finished")},
        {"messages_a_copy", Text::tr("Messages a copy")},
        {"rate", Text::tr("Orders a second")},
        {"skew", Text::tr("Skew")},
        {"disorder", Text::tr("Disorder")},
        {"confirmed", Text::tr("Confirmed")},
        {"waiting", Text::tr("Waiting")},
        {"lag", Text::tr("Lag")},
        {"lost", Text::tr("Lost")},
        {"read_twice", Text::tr("Read twice")},
        {"broken", Text::tr("Broken messages")},
        {"rebalances", Text::tr("Rebalances")},
        {"brokers_down", Text::tr("Brokers down")},
        {"offline", Text::tr("Partitions offline")},
        {"busiest_share", Text::tr("Busiest partition, %")},
        {"working", Text::tr("Working consumers")},
        {"idle", Text::tr("Idle consumers")},
    };
    return words.value(figure, name);
}

} // namespace millrace
