#include "ui/kafka/cluster_link.h"

#include "ui/kafka/clusters/cluster_resolver.h"
#include "ui/kafka/clusters/cluster_store.h"
#include "ui/kafka/clusters/errand.h"
#include "ui/kafka/playground_host.h"

#include <QMessageBox>
#include <QPushButton>

namespace millrace {

ClusterLink::ClusterLink(double playgroundRate)
    : store_(std::make_unique<ClusterStore>()), playground_(std::make_shared<PlaygroundHost>(playgroundRate)),
      resolver_(std::make_shared<ClusterResolver>(playground_, store_->path(), store_->keeper().fetcher())) {
    connect(store(), &ClusterStore::replaced, this, &ClusterLink::followEdit);
    connect(store(), &ClusterStore::loaded, this, [this] {
        if (monitor_ && choice_.isSaved() && saved() == nullptr && store_->problem().isEmpty())
            fail(noSuchCluster(store_->clusters(), choice_.name));
        Q_EMIT lockChanged();
    });
}

ClusterLink::~ClusterLink() {
    resolver_.reset();
    // In this order, or the monitor would see the playground's brokers go down.
    using Both = std::pair<std::shared_ptr<PlaygroundHost>, std::shared_ptr<ClusterMonitor>>;
    releaseInBackground(std::make_shared<Both>(std::move(playground_), std::move(monitor_)));
}

const SavedCluster* ClusterLink::saved() const {
    return findCluster(store_->clusters(), choice_.name);
}

void ClusterLink::hangUp() {
    ++attempt_;
    resolver_->setShown({}, {});
    releaseInBackground(std::exchange(monitor_, {}));
    cluster_.reset();
}

void ClusterLink::choose(const ClusterChoice& choice) {
    if (choice == choice_)
        return;
    choice_ = choice;
    resolver_->restoreLock();
    hangUp();
    Q_EMIT choiceChanged();
    Q_EMIT lockChanged();
    Q_EMIT clusterChanged();
}

void ClusterLink::open() {
    store_->keeper().askAgain();
    if (cluster_ && (monitor_ || cluster_->state != ClusterSnapshot::Failed))
        return;
    if (choice_.isSaved())
        store_->reload();
    runErrand<Connection>(
        this, [connect = connector()] { return connect({}, {}); },
        [this, attempt = ++attempt_](const Outcome<Connection>& resolved) {
            if (attempt != attempt_)
                return;
            if (resolved.problem.isEmpty())
                watchCluster(resolved.result);
            else
                fail(resolved.problem.toStdString());
        });
    publish(std::make_shared<const ClusterSnapshot>());
}

void ClusterLink::retry() {
    if (cluster_ && cluster_->state == ClusterSnapshot::Connecting)
        hangUp();
    open();
}

void ClusterLink::connectTo(const ClusterChoice& choice) {
    choose(choice);
    open();
}

void ClusterLink::watchCluster(const Connection& connection) {
    resolver_->setShown(choice_, connection.brokers);
    monitor_ = std::make_shared<ClusterMonitor>(connection);
    watchTopics();
}

void ClusterLink::fail(const std::string& reason) {
    hangUp();
    publish(std::make_shared<const ClusterSnapshot>(
        ClusterSnapshot{.state = ClusterSnapshot::Failed, .reason = reason}));
}

void ClusterLink::poll() {
    if (!monitor_)
        return;
    const auto latest = monitor_->snapshot();
    if (latest->loginRefused)
        takeRefusal(latest->reason);
    else
        publish(latest);
}

/// The monitor goes, since more tries with a wrong password could lock the account.
void ClusterLink::takeRefusal(const std::string& reason) {
    const bool asked =
        saved() != nullptr && store_->keeper().forget(*saved(), QString::fromStdString(reason));
    ClusterSnapshot refused{.state = ClusterSnapshot::Failed, .reason = reason};
    refused.loginRefused = true;
    hangUp();
    publish(std::make_shared<const ClusterSnapshot>(std::move(refused)));
    if (asked)
        open();
}

void ClusterLink::followEdit(const SavedCluster& before, const SavedCluster& after) {
    if (before.name() != choice_.name)
        return;
    Connection unchanged = before.connection;
    unchanged.readOnly = after.connection.readOnly;
    const bool heldShut = !before.connection.readOnly && resolver_->isLocked(choice_, false);
    if (before.connection != after.connection)
        resolver_->restoreLock();
    if (heldShut && !after.connection.readOnly)
        resolver_->setLocked({.name = after.name()}, true);
    if (unchanged == after.connection && before.secrets == after.secrets)
        return;
    const bool wasOpen = cluster_ != nullptr;
    choice_.name = after.name();
    hangUp();
    Q_EMIT choiceChanged();
    Q_EMIT clusterChanged();
    if (wasOpen)
        open();
}

void ClusterLink::publish(std::shared_ptr<const ClusterSnapshot> cluster) {
    if (cluster == cluster_)
        return;
    cluster_ = std::move(cluster);
    Q_EMIT clusterChanged();
}

void ClusterLink::keepWatching(QObject* whileAlive, const QString& topic) {
    const auto entry = watched_.insert(topic.toStdString());
    connect(whileAlive, &QObject::destroyed, this, [this, entry] {
        watched_.erase(entry);
        watchTopics();
    });
    watchTopics();
}

void ClusterLink::setVisibleTopics(std::vector<std::string> topics) {
    if (topics == visible_)
        return;
    visible_ = std::move(topics);
    watchTopics();
}

void ClusterLink::watchTopics() {
    std::set<std::string> topics(visible_.begin(), visible_.end());
    topics.insert(watched_.begin(), watched_.end());
    if (monitor_)
        monitor_->watch({topics.begin(), topics.end()});
}

bool ClusterLink::isWritable() const {
    return choice_.isPlayground() ||
           !resolver_->isLocked(choice_, saved() == nullptr || saved()->connection.readOnly);
}

void ClusterLink::setWritable(bool writable) {
    resolver_->setLocked(choice_, !writable);
    Q_EMIT lockChanged();
}

bool ClusterLink::askToUnlock(QWidget* parent) {
    if (isWritable())
        return true;
    const ClusterChoice asked = choice_;
    QMessageBox question(QMessageBox::NoIcon, tr("Unlock the cluster"),
                         tr("%1 is read-only. Allow Millrace to write to it?\n\nIt is locked again when you "
                            "choose another cluster or close the window.")
                             .arg(asked.title()),
                         QMessageBox::NoButton, parent);
    question.setObjectName("unlockQuestion");
    question.setTextFormat(Qt::PlainText);
    QPushButton* unlock = question.addButton(tr("&Unlock"), QMessageBox::AcceptRole);
    unlock->setObjectName("unlockButton");
    question.setDefaultButton(question.addButton(tr("Cancel"), QMessageBox::RejectRole));
    question.exec();
    if (question.clickedButton() != unlock || asked != choice_)
        return false;
    setWritable(true);
    return true;
}

Connect ClusterLink::connector() const {
    return [resolver = resolver_, chosen = choice_](const std::string& cluster, const std::string& brokers) {
        return resolver->resolve(choiceNamed(cluster, brokers).value_or(chosen));
    };
}

std::shared_ptr<Lab> ClusterLink::useLab() {
    return playground_->useLab();
}

double ClusterLink::playgroundRate() const {
    return playground_->rate();
}

void ClusterLink::setPlaygroundRate(double messagesASecond) {
    playground_->setRate(messagesASecond);
    Q_EMIT playgroundRateChanged();
}

} // namespace millrace
