#pragma once

#include <QWidget>

class QVBoxLayout;

namespace millrace {

/// Where to begin, in the views' place while the pipeline is empty.
class Welcome : public QWidget {
    Q_OBJECT

public:
    Welcome();

    void showRecent(const QStringList& paths);

Q_SIGNALS:
    void exampleChosen(const std::string& name);
    void fileChosen(const QString& path);
    void courseChosen(const QString& section);
    void openRequested();
    void connectRequested();

private:
    QVBoxLayout* recent_;
};

} // namespace millrace
