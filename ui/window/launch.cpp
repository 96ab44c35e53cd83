#include "ui/window/launch.h"

#include "pipeline/capture/capture.h"
#include "pipeline/graph/stage_type.h"
#include "pipeline/stopping/deadline.h"
#include "ui/kafka/background.h"
#include "ui/theme/theme.h"
#include "ui/window/demo_record.h"
#include "ui/window/examples.h"
#include "ui/window/file_actions.h"
#include "ui/window/last_words.h"
#include "ui/window/main_window.h"
#include "ui/window/menus.h"
#include "ui/window/unsaved_work.h"
#include "ui/window/workbench.h"

#include <QApplication>
#include <QDir>
#include <QStandardPaths>

#include <iostream>

namespace millrace {
namespace {

constexpr double demoRate = 100'000;
constexpr double unattendedSeconds = 10;

/// Drops what Qt says on every machine with no desktop, none of which a user can act on.
void printQtMessage(QtMsgType type, const QMessageLogContext& context, const QString& text) {
    if (!text.startsWith("This plugin does not support") && !text.contains("XDG_RUNTIME_DIR not set"))
        std::cerr << qFormatLogMessage(type, context, text).toStdString() << '\n';
}

/// Falls back on drawing offscreen, where Qt would abort for want of a display.
class Application {
public:
    explicit Application(const char* version) {
        if (!platformGiven_)
            qputenv("QT_QPA_PLATFORM",
                    QByteArray(qEnvironmentVariableIsEmpty("DISPLAY") ? "" : "xcb;") +
                        (qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ? "" : "wayland;") + "offscreen");
        qInstallMessageHandler(printQtMessage);
        application_ = std::make_unique<QApplication>(count_, arguments_.data());
        QApplication::setOrganizationName("millrace");
        QApplication::setApplicationName("millrace");
        QApplication::setApplicationVersion(version);
        QApplication::setDesktopFileName("millrace");
        restoreTheme();
    }
    Application(const Application&) = delete;
    Application& operator=(const Application&) = delete;
    ~Application() {
        if (!awaitBackground(Deadline::usual - Deadline::toLeaveStages))
            std::ignore = application_.release();
    }

    static bool offscreen() { return QApplication::platformName() == "offscreen"; }
    bool lacksDisplay() const { return offscreen() && !platformGiven_; }

private:
    bool platformGiven_ = !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
    int count_ = 1;
    std::string name_ = "millrace";
    std::array<char*, 2> arguments_{name_.data(), nullptr};
    std::unique_ptr<QApplication> application_;
};

void selectSummary(Document& document) {
    for (const StageSpec& stage : document.pipeline().stages) {
        const StageType* type = findStageType(stage.type);
        if (type != nullptr &&
            (type->category == Category::Summarise || stage.type == "onnx" || stage.type == "convolve"))
            return document.select({.stages = {stage.id}});
    }
}

/// Known to be writable, so that a long demo does not end in vain. Empty if no picture is wanted.
QString picturePath(const DemoOptions& options) {
    QString path = QString::fromStdString(options.screenshot);
    if (path.isEmpty() && Application::offscreen()) {
        const QDir cache(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
                         "/millrace");
        path = (cache.mkpath(".") ? cache : QDir::temp()).filePath("demo.png");
    }
    if (QFile file(path); !path.isEmpty()) {
        const bool existed = file.exists();
        if (!file.open(QIODevice::Append))
            throw std::runtime_error(
                ("Cannot write " + path + ": " + file.errorString() + ".").toStdString());
        if (!existed)
            file.remove();
    }
    return path;
}

/// Returns when the window closes, an interrupt comes, or `record` is complete.
void waitForEnd(const std::stop_token& stop, const DemoRecord* record) {
    QTimer watch;
    QObject::connect(&watch, &QTimer::timeout, [&] {
        if (stop.stop_requested() || (record != nullptr && record->complete()))
            QApplication::exit();
    });
    watch.start(50);
    QApplication::exec();
}

} // namespace

void openWindow(const char* version, const std::string& file) {
    // A bad file is worth reporting even where there is no display.
    if (!file.empty() && !isCaptureFile(file))
        loadPipeline(file);
    const Application application(version);
    if (application.lacksDisplay())
        throw std::runtime_error("There is no display to open the window on. `millrace run FILE` runs a "
                                 "pipeline without one, and `millrace demo` saves a picture of the window.");
    Workbench workbench;
    MainWindow window(&workbench);
    window.show();
    UnsavedWork unsaved(&workbench, &window);
    unsaved.offerLeftDrafts([&] { return window.files()->mayDiscard(); });
    if (file.empty())
        workbench.link()->open();
    else
        window.files()->open(QString::fromStdString(file));
    if (const QString words = takeLastWords(); !words.isEmpty())
        Q_EMIT workbench.runFailed(words);
    QApplication::exec();
}

void runDemo(const char* version, const DemoOptions& options) {
    Pipeline example = loadExample(options.example);
    const Application application(version);
    if (!options.theme.empty())
        Theme::instance().setMode(options.theme == "dark"    ? Theme::Mode::Dark
                                  : options.theme == "light" ? Theme::Mode::Light
                                                             : Theme::Mode::System);
    else if (Application::offscreen())
        Theme::instance().setMode(Theme::Mode::Dark);
    const QString picture = picturePath(options);
    std::optional<QSize> size;
    if (options.size)
        size.emplace(options.size->first, options.size->second);
    else if (Application::offscreen())
        size = roomyWindow;

    // The rate is that of `sensors` alone, and a flood that nothing reads would only take the CPU.
    const bool readsSensors = std::ranges::any_of(
        example.stages, [](const StageSpec& stage) { return stage.text("topic") == "sensors"; });
    Workbench workbench(
        {options.device,
         options.rate.value_or(options.device == "sim" || !readsSensors ? simulatorRate : demoRate)});
    MainWindow window(&workbench, size);
    window.show();
    UnsavedWork unsaved(&workbench, &window);
    workbench.open(std::move(example));
    selectSummary(*workbench.document());
    workbench.run();
    if (!options.seconds && picture.isEmpty())
        return waitForEnd(options.stop, nullptr);

    const DemoRecord record(&workbench, options.seconds.value_or(unattendedSeconds));
    if (application.lacksDisplay())
        std::cerr << "There is no display, so the demo runs offscreen for "
                  << options.seconds.value_or(unattendedSeconds) << " seconds.\n";
    waitForEnd(options.stop, &record);
    if (workbench.snapshot()->state == RunState::Failed)
        throw std::runtime_error(workbench.snapshot()->failure);
    if (record.complete() && workbench.snapshot()->messages == 0 && workbench.link()->playgroundRate() > 0)
        throw std::runtime_error("No message came from the playground.");
    std::cout << record.summary();
    if (picture.isEmpty())
        return;
    if (!window.grab().save(picture, "PNG"))
        throw std::runtime_error("Cannot write " + picture.toStdString() + ".");
    std::cout << "\nA picture of the window is in " << picture.toStdString() << '\n';
}

} // namespace millrace
