#include "ui/kafka/clusters/extra_forms.h"

#include "pipeline/kafka/clusters/registry_url.h"
#include "pipeline/kafka/security/variables.h"
#include "pipeline/kafka/settings.h"
#include "ui/kafka/cluster_choice.h"
#include "ui/panels/labels.h"
#include "ui/theme/icons.h"

#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace millrace {
namespace {

constexpr double megabyte = 1e6;

} // namespace

RegistryForm::RegistryForm(ClusterDraft& draft) {
    using enum ValueField::Kind;
    using enum ValueField::Need;
    for (const ValueField& field : std::vector<ValueField>{
             {"registry.url", tr("URL"), Text, Optional, 0, "https://host:8081"},
             {"registry.user", tr("User"), Text, Optional, 0, tr("For basic authentication")},
             {"registry.password", tr("Password"), Secret},
             {"registry.token", tr("Bearer token"), Secret},
             {"registry.authority", tr("CA certificate"), File, Optional, 0, tr("The system's own")},
             {"registry.certificate", tr("Client certificate"), File, Optional, 0, tr("For mutual TLS")},
             {"registry.key", tr("Client key"), File, Optional, 0, tr("For mutual TLS")},
             {"registry.key_password", tr("Key password"), Secret}})
        addField(field, draft);
    addNote(tr("A Confluent-compatible registry supplies the schemas of Avro and Protobuf messages."));
}

void RegistryForm::read(FormReading& reading) const {
    ValueForm::read(reading);
    RegistrySettings& registry = reading.draft.cluster.connection.registry;
    if (hasVariables(registry.url) && registry.url.find('@') == std::string::npos)
        return;
    try {
        setRegistryUrl(registry, registry.url);
    } catch (const std::invalid_argument& error) {
        reading.fault(findChild<QLineEdit*>("registry.url"), error.what());
    }
}

NetworkForm::NetworkForm(const Connection& connection) : cap_(new QLineEdit) {
    cap_->setObjectName("bandwidthCap");
    cap_->setAccessibleName(tr("Bandwidth cap in megabytes a second"));
    cap_->setPlaceholderText(tr("No cap"));
    if (connection.bytesPerSecond > 0)
        cap_->setText(QString::number(static_cast<double>(connection.bytesPerSecond) / megabyte, 'g', 15));
    connect(cap_, &QLineEdit::textEdited, this, &ValueForm::edited);
    addRow(tr("Cap, in MB/s"), cap_);
    addNote(tr("The most that reading may fetch, to spare a thin link or a busy cluster."));

    auto* add = new QPushButton(tr("Remap an address"));
    add->setObjectName("addRemap");
    add->setAutoDefault(false);
    setRole(add, "link");
    connect(add, &QPushButton::clicked, this, [this] {
        addRemap({}, {});
        remaps_.back().first->setFocus();
    });
    auto* list = new QWidget;
    rows_ = new QVBoxLayout(list);
    rows_->setContentsMargins({});
    rows_->setSpacing(spacing::tiny);
    rows_->addWidget(add);
    for (const auto& [advertised, dialled] : connection.remaps)
        addRemap(advertised, dialled);
    addRow(tr("Remaps"), list);
    addNote(tr("Behind a tunnel or a port forward, a broker advertises an address that cannot be reached "
               "from here. Test connection names each one."));
}

void NetworkForm::addRemap(const std::string& advertised, const std::string& dialled) {
    auto* line = new QWidget;
    auto* row = new QHBoxLayout(line);
    row->setContentsMargins({});
    row->setSpacing(spacing::tiny);
    const auto addAddress = [&](const char* name, const QString& title, const std::string& address) {
        auto* field = new QLineEdit(QString::fromStdString(address));
        field->setObjectName(name);
        field->setAccessibleName(title);
        field->setPlaceholderText(title);
        connect(field, &QLineEdit::textEdited, this, &ValueForm::edited);
        row->addWidget(field, 1);
        return field;
    };
    QLineEdit* from = addAddress("remapFrom", tr("Advertised host:port"), advertised);
    row->addWidget(textLabel("→", TextStyle::Body, "muted"));
    QLineEdit* to = addAddress("remapTo", tr("host:port to dial"), dialled);
    auto* remove = new QToolButton;
    remove->setIcon(icon("close"));
    remove->setToolTip(tr("Remove this remap"));
    remove->setAccessibleName(remove->toolTip());
    connect(remove, &QToolButton::clicked, this, [this, line, from, to] {
        std::erase(remaps_, std::pair(from, to));
        line->deleteLater();
        Q_EMIT edited();
    });
    row->addWidget(remove);
    rows_->insertWidget(rows_->count() - 1, line);
    remaps_.emplace_back(from, to);
}

void NetworkForm::read(FormReading& reading) const {
    Connection& connection = reading.draft.cluster.connection;
    if (const QString typed = cap_->text().trimmed(); !typed.isEmpty()) {
        const double cap = typed.toDouble();
        if (cap >= 0.001 && cap <= 1e6)
            connection.bytesPerSecond = std::llround(cap * megabyte);
        else
            reading.fault(cap_, tr("The cap must be a number from 0.001 to 1000000, or empty for none."));
    }
    const auto addressIn = [&](QLineEdit* field) {
        const BrokerList list = parseBrokers(field->text());
        if (!list.problem.isEmpty() || list.brokers.contains(','))
            reading.fault(field, tr("Each side of a remap is one host:port."));
        return list.brokers.toStdString();
    };
    for (const auto& [from, to] : remaps_) {
        if (from->text().isEmpty() && to->text().isEmpty())
            continue;
        const std::string advertised = addressIn(from);
        if (std::ranges::count(connection.remaps, advertised, &NamedValues::value_type::first) > 0)
            reading.fault(from, tr("%1 is remapped twice.").arg(from->text()));
        connection.remaps.emplace_back(advertised, addressIn(to));
    }
}

FurtherForm::FurtherForm(ClusterDraft& draft) : lines_(new QPlainTextEdit) {
    for (const auto& [name, ref] : SecretRefs(draft.cluster.secrets))
        addField({.name = name, .kind = ValueField::Secret}, draft);
    QStringList lines;
    for (const auto& [name, value] : Settings(draft.cluster.connection.settings)) {
        if (value.find('\n') == std::string::npos)
            lines << QString::fromStdString(name) + '=' + QString::fromStdString(value);
        else
            addField({.name = name, .label = QString::fromStdString(name)}, draft);
    }
    lines_->setObjectName("furtherSettings");
    lines_->setAccessibleName(tr("Further settings"));
    lines_->setFont(Theme::font(TextStyle::Code));
    lines_->setPlaceholderText("client.rack=eu-west-1a");
    lines_->setTabChangesFocus(true);
    lines_->setPlainText(lines.join('\n'));
    connect(lines_, &QPlainTextEdit::textChanged, this, &ValueForm::edited);
    layout()->addWidget(lines_);
    addNote(tr("One of librdkafka's settings on each line, as name=value. Those that load a library, run a "
               "command or join a group are refused. A value may hold ${VARIABLE}."));
}

void FurtherForm::read(FormReading& reading) const {
    ValueForm::read(reading);
    int number = 0;
    for (const QString& line : lines_->toPlainText().split('\n')) {
        ++number;
        if (line.trimmed().isEmpty() || line.trimmed().startsWith('#'))
            continue;
        const QString setting = line.contains('=')
                                    ? line.section('=', 0, 0).trimmed() + '=' + line.section('=', 1).trimmed()
                                    : line;
        try {
            addSetting(reading.draft.cluster.connection, setting.toStdString());
        } catch (const std::invalid_argument& error) {
            reading.fault(lines_, tr("Line %1: %2").arg(number).arg(error.what()));
        }
    }
}

} // namespace millrace
