#pragma once

class QMenuBar;

namespace millrace {

class FileActions;
class LearnActions;

class RunBar;
class Workbench;
class Workspace;

void fillMenus(QMenuBar* bar, FileActions* files, LearnActions* learn, RunBar* runBar, Workspace* workspace,
               Workbench* workbench);

/// Applies the theme that the user last chose in the View menu.
void restoreTheme();

} // namespace millrace
