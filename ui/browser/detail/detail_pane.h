#pragma once

#include "ui/browser/detail/message_diff.h"
#include "ui/browser/errand.h"

#include <QWidget>

#include <array>

class QLabel;
class QStackedWidget;
class QTabBar;

namespace millrace {

class DiffView;
class MessageTree;
class PictureView;
class Placeholder;
class RawView;

/// One message in full, or the differences between two. Large ones are decoded on another thread.
class DetailPane : public QWidget {
    Q_OBJECT

public:
    /// `canFilter` is as for MessageTree.
    explicit DetailPane(bool canFilter);

    /// None, one or two.
    void showMessages(std::vector<MessageRef> messages);
    MessageTree* tree() const { return tree_; }

Q_SIGNALS:
    void closeAsked();
    /// For what can be done with the whole message.
    void menuAsked(const QPoint& globalPosition);

private:
    QWidget* makeTabs();
    void showOne(std::shared_ptr<const DecodedMessage> message);
    void showTwo(const MessageDiff& diff);
    void showPart();

    QLabel* title_;
    QLabel* facts_;
    QLabel* fault_;
    PictureView* picture_;
    MessageTree* tree_;
    std::array<RawView*, 3> raw_;
    QTabBar* partTabs_;
    DiffView* diff_;
    QStackedWidget* pages_;
    Placeholder* placeholder_;
    std::shared_ptr<const DecodedMessage> message_;
    Errand decoding_;
};

} // namespace millrace
