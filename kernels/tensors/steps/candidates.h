#pragma once

#include "kernels/tensors/steps/prepare.h"

// From a model's raw output to classes and boxes.

namespace millrace {

struct Candidate {
    float score;
    int32_t kind; ///< Its class, or -1 if it is out of the running.
    float left;   ///< In shares of the model's input.
    float top;
    float right;
    float bottom;
};

/// Takes the candidates of each row in order of score, the earlier of two equals first, and passes over any
/// that one already taken suppresses.
struct PickRule {
    int32_t most = 1;
    float overlap = 1; ///< The intersection over union above which a box is suppressed.
    bool acrossClasses = false;

    MILLRACE_ROW bool suppresses(const Candidate& a, const Candidate& b) const {
        const float wide = fminf(a.right, b.right) - fmaxf(a.left, b.left);
        const float high = fminf(a.bottom, b.bottom) - fmaxf(a.top, b.top);
        if (wide <= 0 || high <= 0 || (a.kind != b.kind && !acrossClasses))
            return false;
        const float areas = (a.right - a.left) * (a.bottom - a.top) + (b.right - b.left) * (b.bottom - b.top);
        return overlap < 1 && wide * high > overlap * (areas - wide * high);
    }
};

enum class BoxLayout : uint8_t { Boxes, Yolo5, Yolo8, YoloX, FastestDet };

struct DetectRule {
    BoxLayout layout = BoxLayout::Boxes;
    int32_t anchors = 0; ///< The places in a frame that may have a box.
    int32_t classes = 0;
    int32_t columns = 0;    ///< Of FastestDet's grid.
    int32_t firstClass = 0; ///< 1 where class 0 is the background.
    bool inPixels = true;   ///< Of the model's input, and not in shares of it.
    float threshold = 0;
    Framing framing;
    PickRule pick;
};

namespace steps {

/// The score of one class, as a candidate without a box.
struct ClassCandidate {
    const float* scores;
    int32_t classes;
    Candidate* candidates;

    MILLRACE_ROW void operator()(int32_t row, int32_t kind) const {
        const int64_t at = int64_t{row} * classes + kind;
        candidates[at] = {scores[at], scores[at] >= -INFINITY ? kind : -1, 0, 0, 0, 0};
    }
};

enum class Softmax : uint8_t { Never, Always, UnlessProbabilities };

/// The columns of one of a row's best classes.
struct ClassColumns {
    const float* scores;
    int32_t classes;
    Softmax softmax;
    const Candidate* picked;
    int32_t most;
    int64_t* kinds;
    double* results;

    MILLRACE_ROW void operator()(int32_t row, int32_t rank) const {
        const int64_t at = int64_t{row} * most + rank;
        const float* own = scores + int64_t{row} * classes;
        const double best = picked[int64_t{row} * most].score;
        bool probabilities = true;
        double powers = 0;
        for (int32_t kind = 0; kind < classes && softmax != Softmax::Never; ++kind) {
            // Float16 can round a certainty to just above 1.
            probabilities = probabilities && own[kind] >= 0 && own[kind] <= 1.001F;
            powers += exp(own[kind] - best);
        }
        const bool raw = softmax == Softmax::Never || (softmax != Softmax::Always && probabilities);
        kinds[at] = picked[at].kind;
        results[at] = raw ? picked[at].score : exp(picked[at].score - best) / powers;
    }
};

/// The best class of one anchor, and its box.
struct BoxCandidate {
    DetectRule rule;
    const float* output;
    const float* scores;   ///< For BoxLayout::Boxes.
    const uint8_t* wanted; ///< By class.
    Candidate* candidates;

    struct Anchor {
        const float* first;
        int64_t step;

        MILLRACE_ROW double operator[](int32_t index) const { return first[index * step]; }
    };

    MILLRACE_ROW Anchor anchorOf(const float* block, int32_t numbers, int32_t row, int32_t anchor) const {
        const float* frame = block + int64_t{row} * rule.anchors * numbers;
        if (rule.layout == BoxLayout::Yolo8 || rule.layout == BoxLayout::FastestDet)
            return {frame + anchor, rule.anchors};
        return {frame + int64_t{anchor} * numbers, 1};
    }

    /// Writes the centre, width and height.
    MILLRACE_ROW void readBox(const Anchor& own, int32_t anchor, double* box) const {
        if (rule.layout == BoxLayout::FastestDet) {
            const int32_t line = anchor / rule.columns;
            const int32_t lines = rule.anchors / rule.columns;
            box[0] = (anchor % rule.columns + tanh(own[1])) / rule.columns;
            box[1] = (line + tanh(own[2])) / lines;
            box[2] = 1 / (1 + exp(-own[3]));
            box[3] = 1 / (1 + exp(-own[4]));
            return;
        }
        for (int side = 0; side < 2; ++side) {
            const bool corners = rule.layout == BoxLayout::Boxes;
            box[side] = corners ? (own[side] + own[side + 2]) / 2 : own[side];
            box[side + 2] = corners ? own[side + 2] - own[side] : own[side + 2];
        }
        // YOLOX has a grid for each of the strides 8, 16 and 32, and counts in its cells.
        for (int32_t stride = 8; rule.layout == BoxLayout::YoloX && stride <= 32 && anchor >= 0;
             stride *= 2) {
            const int32_t columns = rule.framing.width / stride;
            const int32_t cells = columns * (rule.framing.height / stride);
            if (anchor < cells) {
                const int32_t line = anchor / columns;
                box[0] = (own[0] + anchor % columns) * stride;
                box[1] = (own[1] + line) * stride;
                box[2] = exp(own[2]) * stride;
                box[3] = exp(own[3]) * stride;
            }
            anchor -= cells;
        }
        for (int side = 0; side < 4 && rule.inPixels; ++side)
            box[side] /= side % 2 == 0 ? rule.framing.width : rule.framing.height;
    }

    MILLRACE_ROW void operator()(int32_t row, int32_t anchor) const {
        const bool apart = rule.layout == BoxLayout::Boxes;
        const int32_t lead = apart || rule.layout == BoxLayout::Yolo8 ? 4 : 5;
        const Anchor own = anchorOf(output, apart ? lead : lead + rule.classes, row, anchor);
        const Anchor classes = apart ? anchorOf(scores, rule.classes, row, anchor)
                                     : Anchor{own.first + lead * own.step, own.step};
        int32_t best = rule.firstClass;
        for (int32_t kind = best + 1; kind < rule.classes; ++kind)
            best = classes[kind] > classes[best] ? kind : best;
        const double score = rule.layout == BoxLayout::FastestDet ? pow(own[0], 0.6) * pow(classes[best], 0.4)
                             : lead == 5                          ? own[4] * classes[best]
                                                                  : classes[best];
        Candidate found{static_cast<float>(score), -1, 0, 0, 0, 0};
        if (found.score >= rule.threshold && wanted[best] != 0) {
            double box[4];
            readBox(own, anchor, box);
            const bool sound =
                fabs(box[0]) + fabs(box[1]) + box[2] + box[3] < 1e9 && box[2] > 0 && box[3] > 0;
            found = {found.score,
                     sound ? best : -1,
                     static_cast<float>(box[0] - box[2] / 2),
                     static_cast<float>(box[1] - box[3] / 2),
                     static_cast<float>(box[0] + box[2] / 2),
                     static_cast<float>(box[1] + box[3] / 2)};
        }
        candidates[int64_t{row} * rule.anchors + anchor] = found;
    }
};

/// The columns of one picked box, whose corners go back onto the picture.
struct BoxColumns {
    DetectRule rule;
    const Candidate* picked;
    const void* pictures; ///< If null, the corners stay on the model's input.
    const int32_t* offsets;
    int64_t* kinds;
    double* scores;
    double* corners[4];

    MILLRACE_ROW void operator()(int32_t row, int32_t rank) const {
        const int64_t at = int64_t{row} * rule.pick.most + rank;
        const Candidate box = picked[at];
        const Framing& input = rule.framing;
        const int32_t width = pictures != nullptr ? headerAt(pictures, offsets, row).dims[1] : input.width;
        const int32_t height = pictures != nullptr ? headerAt(pictures, offsets, row).dims[0] : input.height;
        const Placement placed = input.place(width, height);
        const double shares[4] = {box.left, box.top, box.right, box.bottom};
        for (int side = 0; side < 4; ++side) {
            const double share = side % 2 == 0 ? (shares[side] * input.width - placed.left) / placed.width
                                               : (shares[side] * input.height - placed.top) / placed.height;
            // A tenth of a pixel is finer than any model.
            corners[side][at] =
                rint(fmin(fmax(share, 0.0), 1.0) * (side % 2 == 0 ? width : height) * 10) / 10;
        }
        kinds[at] = box.kind;
        scores[at] = box.score;
    }
};

} // namespace steps
} // namespace millrace
