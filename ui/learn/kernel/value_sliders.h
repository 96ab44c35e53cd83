#pragma once

#include "pipeline/kernel/signature.h"

#include <QWidget>

#include <map>

class QGridLayout;
class QLabel;
class QSlider;

namespace millrace {

/// A slider for each number that a kernel takes.
class ValueSliders : public QWidget {
    Q_OBJECT

public:
    ValueSliders();

    void showValues(const std::vector<KernelParam>& params, const std::map<std::string, double>& values);

Q_SIGNALS:
    void moved(const std::string& name, double value);
    void released();

private:
    struct Row {
        QSlider* slider;
        QLabel* reading;
    };

    void addRow(const KernelParam& param);

    QGridLayout* grid_;
    std::vector<KernelParam> params_;
    std::vector<Row> rows_;
};

} // namespace millrace
