#pragma once

#include "pipeline/playground/lab/lab_state.h"

#include <QWidget>

#include <functional>

class QGridLayout;
class QPushButton;

namespace millrace {

class Lab;

/// What can be done to the lab's producer, brokers and group.
class LabControls : public QWidget {
    Q_OBJECT

public:
    explicit LabControls(Lab* lab);

    /// Shows the lab's settings, which a lesson may change too.
    void follow(const LabState& state);

private:
    struct Scale {
        double LabSettings::* setting;
        std::vector<double> stops;
        std::function<QString(double)> text;
    };

    void addHeading(const QString& text);
    void addSlider(const char* name, const QString& label, const QString& toolTip, const Scale& scale);
    void addRow(std::initializer_list<QWidget*> widgets);
    QPushButton* actionButton(const char* name, const QString& text, const QString& toolTip,
                              LabAction action);
    void addProducer();
    void addBrokers();
    void addGroup();
    void change(const std::function<void(LabSettings&)>& edit);

    Lab* lab_;
    QGridLayout* grid_;
    std::vector<std::function<void(const LabSettings&, const LabState&)>> followers_;
};

} // namespace millrace
