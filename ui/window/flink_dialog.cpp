#include "ui/window/flink_dialog.h"

#include "pipeline/files/replace_file.h"
#include "pipeline/flink/job.h"
#include "ui/panels/labels.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QVBoxLayout>

namespace millrace {

FlinkDialog::FlinkDialog(Workbench* workbench, QWidget* parent)
    : QDialog(parent), workbench_(workbench),
      summary_(textLabel(tr("Reading the newest messages for the types of their fields…"))),
      text_(new QPlainTextEdit), copy_(new QPushButton(tr("&Copy"))), save_(new QPushButton(tr("&Save…"))) {
    setObjectName("flinkDialog");
    setWindowTitle(tr("Export to Flink"));
    setAttribute(Qt::WA_DeleteOnClose);
    summary_->setObjectName("flinkSummary");
    summary_->setWordWrap(true);
    text_->setObjectName("flinkText");
    text_->setAccessibleName(tr("The job's SQL"));
    text_->setReadOnly(true);
    text_->setTabChangesFocus(true);
    text_->setFont(Theme::font(TextStyle::Code));
    save_->setObjectName("saveFlink");

    auto* buttons = new QDialogButtonBox;
    for (QPushButton* button : {copy_, save_}) {
        button->setEnabled(false);
        buttons->addButton(button, QDialogButtonBox::ActionRole);
    }
    buttons->addButton(tr("Close"), QDialogButtonBox::RejectRole);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(copy_, &QPushButton::clicked, this, [this] { QApplication::clipboard()->setText(sql_); });
    connect(save_, &QPushButton::clicked, this, &FlinkDialog::askToSave);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(spacing::large, spacing::large, spacing::large, spacing::large);
    column->setSpacing(spacing::medium);
    column->addWidget(textLabel(tr("Export to Flink"), TextStyle::Title));
    column->addWidget(summary_);
    column->addWidget(text_, 1);
    column->addWidget(buttons);
    resize(QSize(900, 680).boundedTo(parent->size() * 0.9));

    Document* document = workbench->document();
    document->flush();
    errand_.start(
        [this, pipeline = document->pipeline(), folder = document->folder(),
         connector = workbench->link()->connector()](const std::stop_token& stop) -> Errand::Finish {
            return [this,
                    job = exportToFlink(pipeline, {.connect = connector, .folder = folder, .stop = stop})] {
                text_->setPlainText(sql_ = QString::fromStdString(job.sql));
                summary_->setText(
                    job.notes.empty()
                        ? tr("The job is ready for Flink's SQL client.")
                        : tr("Read the notes at the top: they say what differs, and what is left out."));
                copy_->setEnabled(true);
                save_->setEnabled(true);
                save_->setDefault(true);
            };
        },
        [this](const QString& cause) { showFailure(cause); });
}

void FlinkDialog::showFailure(const QString& cause) {
    summary_->setText(cause.section('\n', 0, 0));
    text_->setFont(font());
    text_->setPlainText(cause.section('\n', 1).replace("\n", "\n\n"));
}

void FlinkDialog::askToSave() {
    const Document* document = workbench_->document();
    QFileDialog dialog(this, tr("Save the job"), QString::fromStdString(document->folder().string()));
    dialog.setNameFilters({tr("SQL (*.sql)"), tr("All files (*)")});
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("sql");
    dialog.selectFile((document->path().isEmpty() ? "job" : QFileInfo(document->path()).completeBaseName()) +
                      ".sql");
    if (dialog.exec() != QDialog::Accepted)
        return;
    errand_.start(
        [this, path = dialog.selectedFiles().value(0),
         sql = sql_.toStdString()](const std::stop_token&) -> Errand::Finish {
            replaceFile(path.toStdString(), [&](const WriteBytes& write) { write(sql); });
            return [this, path] {
                Q_EMIT workbench_->noticed(tr("Saved the Flink job in %1.").arg(QFileInfo(path).fileName()));
                accept();
            };
        },
        [this](const QString& cause) { summary_->setText(cause); });
}

} // namespace millrace
