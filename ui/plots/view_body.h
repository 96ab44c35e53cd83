#pragma once

#include "pipeline/engine/view_data.h"

#include <functional>
#include <memory>

class QPicture;
class QString;
class QWidget;

// The widgets that draw each kind of ViewData. QCustomPlot's header is costly, so it stays behind these.

namespace millrace {

class Legend;
class TimeLink;

/// What a body in a tile can ask of it.
struct ViewHooks {
    /// Takes the SQL condition for the part of the view that the user chose.
    std::function<void(const std::string& condition)> pick;
    std::function<void(const std::string& name, const std::string& value)> setParam;
    std::function<void()> zoomChanged;
    TimeLink* time = nullptr; ///< May be null.
};

/// What a tile can ask of a body that is a plot.
class PlotControls {
public:
    virtual ~PlotControls() = default;

    virtual bool canZoom() const = 0;
    virtual bool isZoomed() const = 0;
    /// Above 1 it shows less.
    virtual void zoomBy(double factor) = 0;
    /// Moves across by that share of what is shown.
    virtual void panBy(double share) = 0;
    /// Shows all of the data again, as it comes.
    virtual void follow() = 0;
    /// As lines and text, not pixels.
    virtual void print(QPicture& picture) = 0;
};

struct ViewBody {
    QWidget* widget = nullptr; ///< For the caller to give a parent.
    /// Takes views of the body's own kind only.
    std::function<void(std::shared_ptr<const ViewData>)> show;
    /// Without this the body can only be looked at. Null if it has nothing to ask.
    std::function<void(ViewHooks)> attach{};
    PlotControls* plot = nullptr;
};

ViewBody timeSeriesBody(Legend* legend);
/// A time series of whole numbers, from zero upwards.
ViewBody countSeriesBody(Legend* legend);
/// A time series from zero upwards, whose times are seconds before now.
ViewBody recentSeriesBody(Legend* legend, double spanSeconds);
/// `counted` names what the bins hold, such as rows.
ViewBody histogramBody(Legend* legend, const QString& counted);
ViewBody barBody(Legend* legend);
ViewBody tableBody(Legend* legend);
ViewBody gridBody(Legend* legend);
ViewBody numberBody(Legend* legend);
ViewBody framesBody(Legend* legend);
ViewBody mapsBody(Legend* legend);
ViewBody evaluationBody(Legend* legend);

} // namespace millrace
