#include "ui/learn/kernel/value_sliders.h"

#include "ui/panels/labels.h"

#include <QGridLayout>
#include <QSlider>

#include <algorithm>
#include <cmath>

namespace millrace {
namespace {

/// A round one that gives the slider 100 to 1,000 places, or 1 for a whole number.
double stepOf(const KernelParam& param) {
    const double step = std::pow(10, std::ceil(std::log10(param.most - param.least)) - 3);
    return isWhole(param.element) ? std::max(step, 1.0) : step;
}

int placeOf(const KernelParam& param, double value) {
    return qRound((std::clamp(value, param.least, param.most) - param.least) / stepOf(param));
}

} // namespace

ValueSliders::ValueSliders() : grid_(new QGridLayout(this)) {
    grid_->setContentsMargins({});
    grid_->setColumnStretch(1, 1);
    grid_->setColumnMinimumWidth(2, 3 * spacing::large);
}

void ValueSliders::showValues(const std::vector<KernelParam>& params,
                              const std::map<std::string, double>& values) {
    std::vector<KernelParam> numbers = params;
    std::erase_if(numbers, [](const KernelParam& param) { return param.role != KernelParam::Role::Value; });
    if (std::exchange(params_, numbers) != numbers) {
        qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
        rows_.clear();
        for (const KernelParam& param : params_)
            addRow(param);
    }
    for (size_t index = 0; index < rows_.size(); ++index) {
        const auto given = values.find(params_[index].name);
        const double value = given != values.end() ? given->second : params_[index].usual;
        const QSignalBlocker quiet(rows_[index].slider);
        rows_[index].slider->setValue(placeOf(params_[index], value));
        rows_[index].reading->setText(QString::number(value));
    }
}

void ValueSliders::addRow(const KernelParam& param) {
    const QString name = QString::fromStdString(param.name);
    const Row row = rows_.emplace_back(Row{new QSlider(Qt::Horizontal), textLabel({}, TextStyle::Code)});
    row.slider->setObjectName("value:" + name);
    row.slider->setAccessibleName(name);
    row.slider->setMaximum(placeOf(param, param.most));
    const int line = static_cast<int>(rows_.size()) - 1;
    grid_->addWidget(textLabel(name, TextStyle::Code), line, 0);
    grid_->addWidget(row.slider, line, 1);
    grid_->addWidget(row.reading, line, 2);
    connect(row.slider, &QSlider::valueChanged, this,
            [this, param](int place) { Q_EMIT moved(param.name, param.least + place * stepOf(param)); });
    connect(row.slider, &QSlider::sliderReleased, this, &ValueSliders::released);
}

} // namespace millrace
