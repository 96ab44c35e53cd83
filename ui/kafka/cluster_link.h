#pragma once

#include "pipeline/kafka/cluster_monitor.h"
#include "ui/kafka/cluster_choice.h"

#include <QObject>

#include <set>

namespace millrace {

class ClusterResolver;
class ClusterStore;
class Lab;
class PlaygroundHost;
struct SavedCluster;

/// The chosen cluster, and what is known of it. Choosing does not connect; open() does. Nothing here waits.
class ClusterLink : public QObject {
    Q_OBJECT

public:
    explicit ClusterLink(double playgroundRate);
    ~ClusterLink() override;

    const ClusterChoice& choice() const { return choice_; }
    void choose(const ClusterChoice& choice);
    /// Also tries again if a saved cluster could not be resolved, or refused the login.
    void open();
    /// For the user's "Try again". An attempt that is under way may have the old password, so it starts over.
    void retry();
    void connectTo(const ClusterChoice& choice);

    ClusterStore* store() const { return store_.get(); }
    /// The chosen cluster if it is a saved one, or else null. It lasts until the event loop runs.
    const SavedCluster* saved() const;

    /// Null until open().
    const std::shared_ptr<const ClusterSnapshot>& cluster() const { return cluster_; }
    /// Takes in news. For the window's timer.
    void poll();

    /// Keeps the topic's offsets fresh in cluster() for as long as `whileAlive` lives.
    void keepWatching(QObject* whileAlive, const QString& topic);
    /// So too for the topics that the topic list shows.
    void setVisibleTopics(std::vector<std::string> topics);

    /// The playground always is. Any other cluster is read-only until the user unlocks it.
    bool isWritable() const;
    /// True if the cluster is writable, at once or after the user has agreed in a modal dialog.
    bool askToUnlock(QWidget* parent);
    /// Holds until another cluster is chosen, for every connection that is resolved from now on.
    void setWritable(bool writable);

    /// Resolves empty names to the cluster that is chosen now. For a saved cluster it may wait until the user
    /// has answered a dialog, so the UI thread must neither call it nor wait for a thread that does.
    Connect connector() const;

    double playgroundRate() const;
    void setPlaygroundRate(double messagesASecond);
    /// As PlaygroundHost::useLab(), whichever cluster is chosen.
    std::shared_ptr<Lab> useLab();

Q_SIGNALS:
    void choiceChanged();
    void clusterChanged();
    void lockChanged();
    void playgroundRateChanged();

private:
    void publish(std::shared_ptr<const ClusterSnapshot> cluster);
    void hangUp();
    void fail(const std::string& reason);
    void watchCluster(const Connection& connection);
    void watchTopics();
    void takeRefusal(const std::string& reason);
    void followEdit(const SavedCluster& before, const SavedCluster& after);

    ClusterChoice choice_;
    std::multiset<std::string> watched_;
    std::vector<std::string> visible_;
    int attempt_ = 0; ///< Tells the connection being resolved from earlier ones.
    std::unique_ptr<ClusterStore> store_;
    std::shared_ptr<PlaygroundHost> playground_;
    std::shared_ptr<ClusterResolver> resolver_;
    std::shared_ptr<ClusterMonitor> monitor_;
    std::shared_ptr<const ClusterSnapshot> cluster_;
};

} // namespace millrace
