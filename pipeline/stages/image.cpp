#include "kernels/cpu/workers.h"
#include "pipeline/images/picture.h"
#include "pipeline/stages/tensor/present_rows.h"
#include "pipeline/stages/tensor/rejects.h"
#include "pipeline/stages/tensor/skipping.h"
#include "pipeline/stages/tensor/tensor_params.h"
#include "pipeline/stages/text/learned_columns.h"

#include <fmt/format.h>

namespace millrace::stages {
namespace {

struct ImageState : StageState {
    std::unique_ptr<cpu::Workers> workers;
    Rejects rejects;
    int64_t skipped = 0;
    std::string latestSize;
};

/// One message on its way to pixels.
struct Job {
    std::optional<EncodedPicture> picture;
    std::optional<PictureError> fault;

    TensorType type() const { return {Element::UInt8, {picture->height(), picture->width(), 3}}; }
    size_t bytes() const { return picture ? type().columnBytes() : 0; }
};

class ImagePlan final : public StagePlan {
public:
    explicit ImagePlan(Planning& planning)
        : mostPixels_(planning.integer("max_pixels", 1, TensorType::mostItems / 3)), skipping_(planning),
          name_(plannedName(planning, "as", "_image")) {
        const NamedExpr from = plannedEncoded(planning, "from");
        encoded_ = Projection({from}, planning.scope());
        Rejects::plan(planning);
        output = planning.input();
        hide(output, from.name);
        make({"width", Type::Int64});
        make({"height", Type::Int64});
        make({name_, Type::Tensor});
        describeTensor(
            output,
            {.name = name_, .type = {Element::UInt8, {-1, -1, 3}}, .picture = true, .channelsLast = true});
        passesColumns = onHost = true;
    }

    std::unique_ptr<StageState> makeState() const override { return std::make_unique<ImageState>(); }

    void process(StageState& anyState, Batch& batch, const StageContext& context) const override {
        auto& state = static_cast<ImageState&>(anyState);
        Device& device = context.device;
        state.skipped += skipping_.apply(batch, device);
        if (!batch.rows)
            return;
        const HostColumn messages = device.download(encoded_.run(device, *batch.rows)).columns[0];
        std::vector<Job> jobs = readHeaders(messages);
        stopAfter(batch, static_cast<int32_t>(jobs.size()), messages.rows, {}, false, device);
        for (Column& column : device.upload(decode(jobs, state)).columns)
            putColumn(*batch.rows, std::move(column));
        std::vector<Reject> rejects;
        for (int32_t row = 0; row < std::ssize(jobs); ++row)
            if (const auto& fault = jobs[row].fault)
                rejects.push_back({row, fault->kind, fault->what()});
        state.rejects.add(rejects, messages.name, *batch.rows, context);
    }

    void report(StageState& anyState, StageStatus& status) const override {
        const auto& state = static_cast<const ImageState&>(anyState);
        status.note = state.latestSize;
        skipping_.report(state.skipped, status);
        state.rejects.report(status, "image");
    }

private:
    /// For as many messages as can be afforded at once.
    std::vector<Job> readHeaders(const HostColumn& messages) const {
        std::vector<Job> jobs;
        size_t bytes = 0;
        for (int32_t row = 0; row < messages.rows && (bytes < mostTensorBytes || output.snapshots); ++row) {
            Job& job = jobs.emplace_back();
            try {
                if (!messages.isNull(row))
                    job.picture.emplace(messages.text(row), mostPixels_);
            } catch (const PictureError& error) {
                job.fault = error;
            }
            bytes += job.bytes();
        }
        if (bytes >= INT32_MAX)
            throw StateLimit("The images of one snapshot would take more than 2 GiB.");
        return jobs;
    }

    /// Each straight into its place in the column.
    HostTable decode(std::vector<Job>& jobs, ImageState& state) const {
        const auto rows = static_cast<int32_t>(jobs.size());
        HostTable table{rows, {{"width", Type::Int64}, {"height", Type::Int64}, {name_, Type::Tensor}}};
        HostColumn& images = table.columns[2];
        images.rows = rows;
        for (const Job& job : jobs)
            images.offsets.push_back(images.offsets.back() + static_cast<int32_t>(job.bytes()));
        images.bytes.resize(images.offsets.back());
        if (!state.workers)
            state.workers = std::make_unique<cpu::Workers>(std::thread::hardware_concurrency());
        state.workers->run(rows, [&](int row) {
            Job& job = jobs[row];
            if (!job.picture)
                return;
            const TensorHeader header = job.type().header();
            char* const place = &images.bytes[images.offsets[row]];
            std::memcpy(place, &header, sizeof header);
            try {
                job.picture->decodeInto(place + sizeof header);
            } catch (const PictureError& error) {
                job = {.fault = error};
            }
        });
        for (const Job& job : jobs) {
            table.columns[0].append(job.picture ? Value::integer(job.picture->width()) : Value::null());
            table.columns[1].append(job.picture ? Value::integer(job.picture->height()) : Value::null());
            if (job.picture)
                state.latestSize = fmt::format("{} × {}", job.picture->width(), job.picture->height());
        }
        images.validity = table.columns[0].validity;
        return table;
    }

    int64_t mostPixels_;
    Skipping skipping_;
    std::string name_;
    Projection encoded_;
};

} // namespace

StageType image() {
    return {
        .name = "image",
        .title = "Decode image",
        .category = Category::Model,
        .rank = 1,
        .summary = "Decodes JPEG and PNG messages, raw or in base64, into pixels.",
        .help =
            "Adds width, height and _image, a tensor of [height, width, 3] bytes. The encoded field is no "
            "longer written. A broken image gives nulls, and is listed among the problems. It runs on all "
            "CPU cores.",
        .params =
            {{.name = "from",
              .label = "From",
              .kind = ParamKind::Expression,
              .help = "The field with the image. A message that is nothing but an image is the field value.",
              .example = "where there is one"},
             behindParam(),
             {.name = "max_pixels",
              .label = "Most pixels",
              .kind = ParamKind::Integer,
              .help = "A larger image is a problem, and is not decoded. A tiny file can claim any size.",
              .fallback = std::to_string(usualMostPixels),
              .advanced = true},
             asParam("_image")},
        .example = {{"from", "photo"}, {"behind", "skip"}},
        .describe = [](const StageSpec& spec) { return textOr(spec, "from", "JPEG or PNG"); },
        .plan = planOnceRead<ImagePlan, ImageState>,
    };
}

} // namespace millrace::stages
