#include "ui/window/menus.h"

#include "ui/alerts/alert_notifier.h"
#include "ui/canvas/canvas_view.h"
#include "ui/canvas/stage_palette.h"
#include "ui/kafka/topic_list.h"
#include "ui/pages/navigator.h"
#include "ui/pages/page_host.h"
#include "ui/plots/axis_text.h"
#include "ui/plots/tiles/plot_area.h"
#include "ui/theme/theme.h"
#include "ui/window/command_palette.h"
#include "ui/window/doctor_dialog.h"
#include "ui/window/file_actions.h"
#include "ui/window/learn_actions.h"
#include "ui/window/run_bar.h"
#include "ui/window/workbench.h"
#include "ui/window/workspace.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenuBar>
#include <QMessageBox>

namespace millrace {
namespace {

struct Text {
    Q_DECLARE_TR_FUNCTIONS(Menus)
};

constexpr auto themeKey = "view/theme";

void fillThemeMenu(QMenu* menu) {
    auto* group = new QActionGroup(menu);
    for (const auto& entry : {std::pair(Theme::Mode::System, Text::tr("Follow the &system")),
                              std::pair(Theme::Mode::Dark, Text::tr("&Dark")),
                              std::pair(Theme::Mode::Light, Text::tr("&Light"))}) {
        const Theme::Mode mode = entry.first;
        QAction* action = menu->addAction(entry.second, menu, [mode] {
            Theme::instance().setMode(mode);
            QSettings().setValue(themeKey, static_cast<int>(mode));
        });
        action->setCheckable(true);
        action->setChecked(Theme::instance().mode() == mode);
        group->addAction(action);
    }
}

void showAbout(QWidget* window) {
    QMessageBox::about(
        window, Text::tr("About Millrace"),
        Text::tr("<h3>Millrace %1</h3>"
                 "<p>A workbench for live Kafka data: pick a topic, wire stages on a canvas, and "
                 "watch the results as they happen.</p>"
                 "<p>Free software under the GNU General Public License, version 3 or later, with "
                 "no warranty. Built on Qt %2, QCustomPlot, librdkafka, simdjson, Arrow, "
                 "Protobuf, RE2 and FFTW.</p>")
            .arg(QApplication::applicationVersion(), qVersion()));
}

} // namespace

void fillMenus(QMenuBar* bar, FileActions* files, LearnActions* learn, RunBar* runBar, Workspace* workspace,
               Workbench* workbench) {
    Navigator* navigator = workbench->navigator();
    PageHost* pages = workspace->pages();
    files->fill(bar->addMenu(Text::tr("&File")));
    bar->addMenu(Text::tr("&Edit"))->addActions(workspace->canvas()->editActions());

    QMenu* pipeline = bar->addMenu(Text::tr("&Pipeline"));
    pipeline->addActions(runBar->runActions());
    pipeline->addMenu(runBar->historySizes());
    pipeline->addSeparator();
    pipeline->addAction(Text::tr("Add a st&age"), Qt::CTRL | Qt::Key_K, workspace, [workspace] {
        workspace->pages()->showPipeline();
        workspace->setSidebarShown(true);
        workspace->stages()->focusSearch();
    });

    QMenu* cluster = bar->addMenu(Text::tr("&Cluster"));
    cluster->addAction(Text::tr("Find a &topic"), Qt::CTRL | Qt::Key_T, workspace, [workspace] {
        workspace->setSidebarShown(true);
        workspace->topics()->focusSearch();
    });
    cluster->addAction(Text::tr("Consumer &groups"), Qt::CTRL | Qt::SHIFT | Qt::Key_G, navigator,
                       [navigator] { Q_EMIT navigator->showGroups({}); });
    cluster->addSeparator();
    cluster->addAction(Text::tr("Connect to &brokers…"), Qt::CTRL | Qt::Key_B, runBar,
                       &RunBar::askForBrokers);
    cluster->addAction(Text::tr("&Edit saved clusters…"), runBar, &RunBar::editCluster);

    QMenu* view = bar->addMenu(Text::tr("&View"));
    view->addAction(Text::tr("Co&mmands…"), Qt::CTRL | Qt::SHIFT | Qt::Key_P, bar,
                    [bar, workbench] { showCommandPalette(bar, workbench->document()); })
        ->setObjectName("commandPalette");
    view->addSeparator();
    view->addActions(workspace->canvas()->viewActions());
    view->addSeparator();
    view->addAction(Text::tr("&Next tab"), Qt::CTRL | Qt::Key_PageDown, pages, [pages] { pages->step(1); });
    view->addAction(Text::tr("&Previous tab"), Qt::CTRL | Qt::Key_PageUp, pages,
                    [pages] { pages->step(-1); });
    view->addAction(Text::tr("&Close the tab"), Qt::CTRL | Qt::Key_W, pages, &PageHost::closeCurrent);
    view->addSeparator();
    view->addAction(Text::tr("&Tile the views evenly"), bar,
                    [workbench] { workbench->document()->setExtras(Text::tr("Tile Views"), tileKey, {}); });
    QAction* local = view->addAction(Text::tr("&Local time in views"), bar, [workspace, workbench](bool on) {
        setViewTimeSpec(on ? Qt::LocalTime : Qt::UTC);
        workspace->plots()->followTime();
        workspace->plots()->showSnapshot(*workbench->results());
    });
    local->setObjectName("localTime");
    local->setCheckable(true);
    local->setChecked(viewTimeSpec() == Qt::LocalTime);
    QAction* notify = view->addAction(Text::tr("Notif&y of alerts"), bar, &AlertNotifier::setEnabled);
    notify->setCheckable(true);
    notify->setChecked(AlertNotifier::enabled());
    fillThemeMenu(view->addMenu(Text::tr("T&heme")));
    view->addAction(Text::tr("&Reset the panels"), workspace,
                    [workspace] { workspace->resetLayout(workspace->size()); });

    learn->fill(bar->addMenu(Text::tr("&Learn")));

    QMenu* help = bar->addMenu(Text::tr("&Help"));
    help->addAction(Text::tr("&Doctor: check the GPU…"), bar,
                    [bar] { (new DoctorDialog(bar->window()))->show(); });
    help->addAction(Text::tr("&About Millrace"), bar, [bar] { showAbout(bar->window()); });
}

void restoreTheme() {
    const auto mode = static_cast<Theme::Mode>(QSettings().value(themeKey).toInt());
    Theme::instance().setMode(mode == Theme::Mode::Dark || mode == Theme::Mode::Light ? mode
                                                                                      : Theme::Mode::System);
}

} // namespace millrace
