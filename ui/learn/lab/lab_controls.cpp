#include "ui/learn/lab/lab_controls.h"

#include "pipeline/playground/lab/lab.h"
#include "ui/browser/controls.h"
#include "ui/panels/figures.h"
#include "ui/panels/labels.h"
#include "ui/theme/large_type.h"

#include <QComboBox>
#include <QGridLayout>
#include <QPushButton>
#include <QSlider>

namespace millrace {
namespace {

constexpr int columns = 3;
constexpr int readingWidth = 50;

QString retentionText(const LabState& state) {
    constexpr double minute = 60;
    const double seconds = state.retainedSeconds();
    if (seconds <= 0)
        return LabControls::tr("A partition keeps 5 MiB.");
    return LabControls::tr("A partition keeps 5 MiB: for the busiest, about %1.")
        .arg(seconds >= 120 * minute ? LabControls::tr("%1 hours").arg(qRound(seconds / minute / minute))
             : seconds >= 2 * minute ? LabControls::tr("%1 minutes").arg(qRound(seconds / minute))
                                     : LabControls::tr("%1 seconds").arg(qRound(seconds)));
}

} // namespace

LabControls::LabControls(Lab* lab) : lab_(lab), grid_(new QGridLayout(this)) {
    grid_->setContentsMargins(spacing::medium + 2, spacing::tiny, spacing::medium + 2, spacing::medium);
    grid_->setVerticalSpacing(spacing::small);
    grid_->setColumnStretch(1, 1);
    addProducer();
    addBrokers();
    addGroup();
    grid_->setRowStretch(grid_->rowCount(), 1);
    QLabel* retention = wrappingLabel("labRetention", TextStyle::Small, "muted");
    followers_.emplace_back([this, retention](const LabSettings&, const LabState& state) {
        retention->setText(retentionText(state));
        grid_->setColumnMinimumWidth(2, typeSize(readingWidth));
    });
    addRow({retention});
    QPushButton* reset =
        textButton("labReset", tr("Reset the lab"),
                   tr("Starts every broker, and a new group at the topic's end, with the first settings"));
    connect(reset, &QPushButton::clicked, this, [this] { lab_->reset(); });
    addRow({reset});
}

void LabControls::addProducer() {
    addHeading(tr("Producer"));
    addSlider("labRate", tr("Rate"), tr("Orders a second"),
              {&LabSettings::rate,
               {0, 10, 20, 40, 60, 80, 100, 120, 150, 200, 300, 500, LabSettings::mostRate},
               rateText});
    addSlider("labSkew", tr("Skew"), tr("The share of all orders that one customer places"),
              {&LabSettings::skew, {0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1}, [](double share) {
                   return QString("%1%").arg(qRound(100 * share));
               }});
    addSlider("labDisorder", tr("Disorder"),
              tr("One order in three was placed up to this long before it is sent"),
              {&LabSettings::disorder, {0, 0.5, 1, 2, 3, 5, LabSettings::mostDisorder}, [](double seconds) {
                   return tr("%1 s").arg(seconds);
               }});
    auto* key = new QComboBox;
    key->setObjectName("labKey");
    key->setAccessibleName(tr("Key"));
    key->addItems({tr("customer"), tr("order number")});
    connect(key, &QComboBox::activated, this, [this](int index) {
        change([index](LabSettings& settings) { settings.keyByOrder = index == 1; });
    });
    followers_.emplace_back([key](const LabSettings& settings, const LabState&) {
        if (const int index = settings.keyByOrder ? 1 : 0; index != key->currentIndex())
            key->setCurrentIndex(index);
    });
    const int row = grid_->rowCount();
    grid_->addWidget(textLabel(tr("Key"), TextStyle::Body, "muted"), row, 0);
    grid_->addWidget(key, row, 1, 1, 2);
    addRow({actionButton("labBurst", tr("Send a burst"), tr("%1 orders at once").arg(labBurst),
                         LabAction::Burst),
            actionButton("labPoison", tr("Send poison"), tr("One message that is cut short"),
                         LabAction::Poison)});
}

void LabControls::addBrokers() {
    addHeading(tr("Brokers"));
    std::array<QPushButton*, labBrokers> buttons{};
    for (int32_t broker = 1; broker <= labBrokers; ++broker) {
        QPushButton* button = buttons.at(broker - 1) =
            textButton(qPrintable(QString("labBroker%1").arg(broker)), {},
                       tr("The playground's other topics lose their partitions on it too, while it is down"));
        connect(button, &QPushButton::clicked, this, [this, broker] {
            change([broker](LabSettings& settings) {
                if (settings.stopped.erase(broker) == 0)
                    settings.stopped.insert(broker);
            });
        });
        followers_.emplace_back([button, broker](const LabSettings& settings, const LabState&) {
            button->setText((settings.stopped.contains(broker) ? tr("Start %1") : tr("Stop %1")).arg(broker));
        });
    }
    addRow({buttons[0], buttons[1], buttons[2]});
    addRow({actionButton(
        "labElect", tr("Elect leaders"),
        tr("Gives each partition its own broker or, if that is down, another. A real cluster's controller "
           "does this by itself, but the playground has none."),
        LabAction::Elect)});
}

void LabControls::addGroup() {
    addHeading(tr("Consumers"));
    QPushButton* add = textButton("labAdd", tr("Add one"), tr("Starts a consumer, which joins the group"));
    QPushButton* remove =
        textButton("labRemove", tr("Remove one"), tr("Has the newest consumer leave the group"));
    connect(add, &QPushButton::clicked, this,
            [this] { change([](LabSettings& settings) { ++settings.consumers; }); });
    connect(remove, &QPushButton::clicked, this,
            [this] { change([](LabSettings& settings) { --settings.consumers; }); });
    followers_.emplace_back([add, remove](const LabSettings& settings, const LabState&) {
        add->setEnabled(settings.consumers < LabSettings::mostConsumers);
        remove->setEnabled(settings.consumers > 0);
    });
    addRow({add, remove});
    addSlider("labSpeed", tr("Speed"), tr("The messages that one consumer can handle in a second"),
              {&LabSettings::speed,
               {LabSettings::leastSpeed, 10, 20, 30, 40, 50, 80, 100, 150, 200, 300, LabSettings::mostSpeed},
               rateText});
}

void LabControls::addHeading(const QString& text) {
    QLabel* heading = textLabel(text, TextStyle::Strong);
    heading->setContentsMargins(0, spacing::small, 0, 0);
    addRow({heading});
}

void LabControls::addRow(std::initializer_list<QWidget*> widgets) {
    auto* row = new QHBoxLayout;
    row->setSpacing(spacing::small - 2);
    for (QWidget* widget : widgets)
        row->addWidget(widget, 1);
    grid_->addLayout(row, grid_->rowCount(), 0, 1, columns);
}

void LabControls::addSlider(const char* name, const QString& label, const QString& toolTip,
                            const Scale& scale) {
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setObjectName(name);
    slider->setAccessibleName(label);
    slider->setToolTip(toolTip);
    slider->setMaximum(static_cast<int>(scale.stops.size()) - 1);
    slider->setPageStep(1);
    QLabel* reading = textLabel({});
    reading->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    const int row = grid_->rowCount();
    grid_->addWidget(textLabel(label, TextStyle::Body, "muted"), row, 0);
    grid_->addWidget(slider, row, 1);
    grid_->addWidget(reading, row, 2);
    connect(slider, &QSlider::valueChanged, this, [this, scale](int stop) {
        change([&](LabSettings& settings) { settings.*scale.setting = scale.stops.at(stop); });
    });
    followers_.emplace_back([slider, reading, scale](const LabSettings& settings, const LabState&) {
        const QSignalBlocker quiet(slider);
        const double value = settings.*scale.setting;
        slider->setValue(
            static_cast<int>(std::ranges::lower_bound(scale.stops, value) - scale.stops.begin()));
        reading->setText(scale.text(value));
    });
}

QPushButton* LabControls::actionButton(const char* name, const QString& text, const QString& toolTip,
                                       LabAction action) {
    QPushButton* button = textButton(name, text, plainToolTip(toolTip));
    connect(button, &QPushButton::clicked, this, [this, action] { lab_->act(action); });
    return button;
}

void LabControls::change(const std::function<void(LabSettings&)>& edit) {
    LabSettings settings = lab_->settings();
    edit(settings);
    lab_->set(settings);
}

void LabControls::follow(const LabState& state) {
    const LabSettings settings = lab_->settings();
    for (const auto& follower : followers_)
        follower(settings, state);
}

} // namespace millrace
