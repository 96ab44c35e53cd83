#include "ui/inspector/filter_editor.h"

#include "pipeline/models/filters.h"
#include "ui/browser/controls.h"
#include "ui/document/document.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QCoreApplication>
#include <QLineEdit>
#include <QTimer>
#include <QToolButton>

namespace millrace {
namespace {

constexpr std::chrono::milliseconds typingPause(400);

/// Around the same centre, cut or with a border of zeros.
Filter resized(const Filter& filter, int side) {
    Filter result{filter.name, side, side};
    for (int y = (filter.height - side) / 2; y < (filter.height + side) / 2; ++y)
        for (int x = (filter.width - side) / 2; x < (filter.width + side) / 2; ++x)
            result.cells.push_back(y >= 0 && y < filter.height && x >= 0 && x < filter.width
                                       ? filter.cells[y * filter.width + x]
                                       : "0");
    return result;
}

class FilterEditor : public ParamEditor {
    Q_DECLARE_TR_FUNCTIONS(FilterEditor)

public:
    FilterEditor(const Binding& binding, QWidget* panel)
        : ParamEditor(binding, panel), preset_(comboBox("filterPreset", tr("Preset"))),
          which_(comboBox("filterChoice", tr("The filter in the grid"))),
          size_(comboBox("filterSize", tr("Its size"))),
          remove_(iconButton("removeFilter", "delete", tr("Remove this filter"))), grid_(new QGridLayout),
          pause_(this) {
        for (const std::string& name : param().choices)
            preset_->addItem(QString::fromStdString(name));
        preset_->setPlaceholderText(tr("your own"));
        for (const int side : {3, 5, 7})
            size_->addItem(QString("%1 × %1").arg(side), side);
        QToolButton* add = iconButton("addFilter", "plus", tr("Add a filter"));
        auto* top = new QHBoxLayout;
        top->addWidget(preset_, 3);
        top->addWidget(size_, 2);
        auto* middle = new QHBoxLayout;
        middle->addWidget(which_, 1);
        middle->addWidget(add);
        middle->addWidget(remove_);
        QVBoxLayout* column = tightColumn(panel);
        column->setSpacing(spacing::tiny);
        column->addLayout(top);
        column->addLayout(middle);
        column->addLayout(grid_);
        grid_->setSpacing(2);
        panel->setFocusProxy(preset_);

        connect(preset_, &QComboBox::activated, this, [this] {
            pause_.stop();
            current_ = 0;
            this->binding.document.endStep();
            apply(TextList{preset_->currentText().toStdString()});
            refresh();
        });
        connect(which_, &QComboBox::activated, this, [this](int index) {
            flush();
            current_ = index;
            showFilters();
        });
        connect(size_, &QComboBox::activated, this, [this] {
            change([this, side = size_->currentData().toInt()] {
                filters_[current_] = resized(filters_[current_], side);
            });
        });
        connect(add, &QToolButton::clicked, this, [this] {
            change([this] {
                current_ = static_cast<int>(filters_.size());
                filters_.push_back(resized({"", 1, 1, {"1"}}, 3));
            });
        });
        connect(remove_, &QToolButton::clicked, this,
                [this] { change([this] { filters_.erase(filters_.begin() + current_); }); });
        pause_.setSingleShot(true);
        connect(&pause_, &QTimer::timeout, this, [this] { store(); });
    }

    void refresh() override {
        if (pause_.isActive())
            return;
        TextList entries = std::get<TextList>(value());
        if (entries.empty())
            entries = {param().fallback};
        try {
            filters_ = parseFilters(entries);
        } catch (const std::invalid_argument&) {
            // The stage's own error says what is wrong with them.
            filters_.clear();
        }
        preset_->setCurrentIndex(entries.size() == 1 ? preset_->findText(QString::fromStdString(entries[0]))
                                                     : -1);
        showFilters();
    }

    void flush() override {
        if (pause_.isActive())
            store();
    }

private:
    QComboBox* comboBox(const char* name, const QString& accessibleName) {
        auto* box = new QComboBox;
        box->setObjectName(name);
        box->setAccessibleName(accessibleName);
        box->setToolTip(accessibleName);
        box->setFocusPolicy(Qt::StrongFocus);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->installEventFilter(this);
        return box;
    }

    void change(const std::function<void()>& edit) {
        flush();
        binding.document.endStep();
        edit();
        store();
        binding.document.endStep();
    }

    void store() {
        pause_.stop();
        TextList entries;
        std::ranges::transform(filters_, std::back_inserter(entries), &Filter::text);
        apply(entries);
        refresh();
    }

    void showFilters() {
        const auto count = static_cast<int>(filters_.size());
        current_ = std::max(0, std::min(current_, count - 1));
        which_->clear();
        for (const Filter& filter : filters_)
            which_->addItem(tr("%1 of %2").arg(which_->count() + 1).arg(count) +
                            (filter.name.empty() ? "" : ": " + QString::fromStdString(filter.name)));
        which_->setCurrentIndex(current_);
        remove_->setEnabled(count > 1);
        size_->setEnabled(count > 0);
        const Filter shown = count > 0 ? filters_[current_] : Filter();
        size_->setCurrentIndex(shown.width == shown.height ? size_->findData(shown.width) : -1);
        if (std::exchange(width_, shown.width) != shown.width || cells_.size() != shown.cells.size())
            makeCells(shown);
        for (size_t index = 0; index < cells_.size(); ++index)
            if (const QString text = QString::fromStdString(shown.cells[index]);
                cells_[index]->text() != text &&
                !(cells_[index]->hasFocus() && cells_[index]->isModified())) {
                cells_[index]->setText(text);
                setRole(cells_[index], "");
            }
    }

    void makeCells(const Filter& filter) {
        qDeleteAll(std::exchange(cells_, {}));
        for (int index = 0; index < std::ssize(filter.cells); ++index) {
            auto* cell = cells_.emplace_back(new QLineEdit);
            cell->setObjectName("filterWeight");
            cell->setAccessibleName(
                tr("Row %1, column %2").arg(index / filter.width + 1).arg(index % filter.width + 1));
            cell->setAlignment(Qt::AlignCenter);
            cell->setFont(Theme::font(TextStyle::SmallCode));
            cell->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
            cell->installEventFilter(this);
            grid_->addWidget(cell, index / filter.width, index % filter.width);
            connect(cell, &QLineEdit::textEdited, this, [this, index] { takeCell(index); });
            connect(cell, &QLineEdit::editingFinished, this, [this, cell] {
                cell->setModified(false);
                flush();
                this->binding.document.endStep();
                showFilters();
            });
        }
    }

    /// Half a number leaves the last whole one in force.
    void takeCell(int index) {
        const std::string text = cells_[index]->text().trimmed().toStdString();
        try {
            weightOf(text);
        } catch (const std::invalid_argument&) {
            return setRole(cells_[index], "invalid");
        }
        setRole(cells_[index], "");
        filters_[current_].cells[index] = text;
        // A preset's name no longer describes it.
        filters_[current_].name.clear();
        pause_.start(typingPause);
    }

    QComboBox* preset_;
    QComboBox* which_;
    QComboBox* size_;
    QToolButton* remove_;
    QGridLayout* grid_;
    QTimer pause_;
    std::vector<QLineEdit*> cells_;
    int width_ = 0;
    std::vector<Filter> filters_;
    int current_ = 0;
};

} // namespace

ParamEditor* createFilterEditor(const ParamEditor::Binding& binding, QWidget* parent) {
    return new FilterEditor(binding, new QWidget(parent));
}

} // namespace millrace
