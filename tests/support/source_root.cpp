#include "tests/support/test.h"

#include <QCoreApplication>
#include <QDir>

namespace millrace::test {

QString sourceRoot() {
    QDir folder(QCoreApplication::applicationDirPath());
    while (!folder.exists("CMakePresets.json"))
        if (!folder.cdUp())
            qFatal("The build folder must lie inside the checkout");
    return folder.absolutePath();
}

} // namespace millrace::test
