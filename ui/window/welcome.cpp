#include "ui/window/welcome.h"

#include "ui/browser/controls.h"
#include "ui/panels/labels.h"
#include "ui/window/examples.h"

#include <QBoxLayout>
#include <QDir>
#include <QPushButton>

#include <algorithm>
#include <map>

namespace millrace {
namespace {

constexpr int mostRecent = 4;
constexpr int columnWidth = 220;

QPushButton* addLink(QVBoxLayout* column, const QString& name, const QString& text,
                     const QString& toolTip = {}) {
    QPushButton* link = textButton("", {}, toolTip.isEmpty() ? toolTip : plainToolTip(toolTip), "link");
    link->setObjectName(name);
    link->setText(link->fontMetrics().elidedText(text, Qt::ElideMiddle, columnWidth).replace('&', "&&"));
    link->setCursor(Qt::PointingHandCursor);
    column->addWidget(link, 0, Qt::AlignLeft);
    return link;
}

QVBoxLayout* addColumn(QHBoxLayout* row, const QString& title, const QString& about) {
    auto* card = new QWidget;
    card->setMaximumWidth(columnWidth);
    auto* outer = new QVBoxLayout(card);
    outer->setContentsMargins({});
    outer->setSpacing(spacing::tiny);
    outer->addWidget(textLabel(title, TextStyle::Title));
    QLabel* line = textLabel(about, TextStyle::Small, "muted");
    line->setWordWrap(true);
    outer->addWidget(line);
    auto* links = new QVBoxLayout;
    links->setSpacing(0);
    outer->addLayout(links);
    outer->addStretch();
    row->addWidget(card, 3);
    return links;
}

bool hasModel(const Pipeline& pipeline) {
    return std::ranges::any_of(pipeline.stages, [](const StageSpec& stage) {
        const StageType* type = findStageType(stage.type);
        return type != nullptr && type->category == Category::Model;
    });
}

} // namespace

Welcome::Welcome() : recent_(new QVBoxLayout) {
    setObjectName("welcome");
    setAccessibleName(tr("Welcome"));
    auto* row = new QHBoxLayout;
    row->setSpacing(spacing::large);
    row->addStretch(1);
    std::map<bool, QVBoxLayout*> examples;
    examples[false] = addColumn(row, tr("Try an example"), tr("They run on the built-in playground."));
    examples[true] = addColumn(row, tr("Try a model"), tr("On made-up payments and video."));
    for (const std::string& name : exampleNames()) {
        const Pipeline example = loadExample(name);
        connect(addLink(examples[hasModel(example)], QString::fromStdString("example:" + name),
                        QString::fromStdString(example.title)),
                &QPushButton::clicked, this, [this, name] { Q_EMIT exampleChosen(name); });
    }
    QVBoxLayout* cluster = addColumn(row, tr("Read your own topics"), tr("A cluster is read-only at first."));
    connect(addLink(cluster, "welcomeConnect", tr("Connect to a cluster…")), &QPushButton::clicked, this,
            &Welcome::connectRequested);
    QVBoxLayout* learning = addColumn(row, tr("Learn"), tr("Short lessons. They need no GPU."));
    for (const auto& [section, text] :
         {std::pair("gpu", tr("How a GPU works")), std::pair("streaming", tr("How a stream works"))})
        connect(addLink(learning, QString("learn:") + section, text), &QPushButton::clicked, this,
                [this, name = QString(section)] { Q_EMIT courseChosen(name); });
    QVBoxLayout* files = addColumn(row, tr("Carry on"), tr("With a pipeline or a capture."));
    files->addLayout(recent_);
    connect(addLink(files, "welcomeOpen", tr("Open…")), &QPushButton::clicked, this, &Welcome::openRequested);
    row->addStretch(1);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::large, spacing::small, spacing::large, spacing::small);
    column->addStretch();
    column->addLayout(row);
    column->addStretch();
}

void Welcome::showRecent(const QStringList& paths) {
    while (const std::unique_ptr<QLayoutItem> item{recent_->takeAt(0)}) {
        // Later, since a click on it may be what changed the list.
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (const QString& path : paths.mid(0, mostRecent)) {
        const QString name = QFileInfo(path).fileName();
        connect(addLink(recent_, "recent:" + name, name, QDir::toNativeSeparators(path)),
                &QPushButton::clicked, this, [this, path] { Q_EMIT fileChosen(path); });
    }
}

} // namespace millrace
