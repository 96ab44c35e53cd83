#include "pipeline/flink/draft.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>

namespace millrace::flink {
namespace {

constexpr const char* messageKey = "_message_key";

/// Whether Flink goes on changing the rows that it has given.
bool updates(const Step& step) {
    return step.input().plan->output.snapshots && !step.draft.batch;
}

void addJson(Options& options, const std::string& prefix) {
    options.insert(options.end(),
                   {{prefix + "format", "json"}, {prefix + "json.timestamp-format.standard", "ISO-8601"}});
}

std::string sink(const Step& step, const Options& options, const std::string& key = {}) {
    TextList entries;
    TextList values;
    for (const Field& field : step.input().plan->output.columns) {
        if (field.type >= Type::Bytes)
            throw NoEquivalent(fmt::format("The column {} has the type {}, which is not exported. Leave it "
                                           "out with a Compute stage's keep.",
                                           field.name, typeName(field.type)));
        // Only an instant is written with a Z.
        const std::string type = field.type == Type::Timestamp ? "TIMESTAMP_LTZ(3)" : sqlType(field.type);
        const std::string value = step.columns()(field.name).text;
        entries.push_back(identifier(field.name) + " " + type);
        values.push_back(field.type == Type::Timestamp ? fmt::format("CAST({} AS {})", value, type) : value);
    }
    if (entries.empty())
        throw NoEquivalent("No column is known that it could write.");
    if (!key.empty()) {
        entries.push_back(identifier(messageKey) + " STRING");
        values.push_back(key);
    }
    if (!key.empty() && updates(step))
        entries.push_back(fmt::format("PRIMARY KEY ({}) NOT ENFORCED", identifier(messageKey)));
    step.draft.inserts.push_back(fmt::format("INSERT INTO {}\nSELECT {}\nFROM {};\n",
                                             identifier(step.stage.spec.id), fmt::join(values, ", "),
                                             step.from()));
    return createTable(step.stage.spec.id, entries, options);
}

} // namespace

std::string topicSink(const Step& step) {
    Options options = clusterOptions(step);
    options.insert(options.begin(), {"connector", updates(step) ? "upsert-kafka" : "kafka"});
    addJson(options, "value.");
    std::string key;
    if (updates(step)) {
        key = step.columns()(rowKey).text;
        step.note(
            "Flink writes each change in place of whole snapshots. A message's key is then a JSON array "
            "of its group's keys, and a tombstone removes the row.");
    } else if (!step.text("key").empty()) {
        key = convert(translate(step.expressions("key").at(0).expr, step.columns()), Type::String).text;
        options.emplace_back("key.fields", messageKey);
    }
    if (!key.empty())
        options.insert(options.end(), {{"key.format", "raw"}, {"value.fields-include", "EXCEPT_KEY"}});
    return sink(step, options, key);
}

std::string printSink(const Step& step) {
    step.note("Flink prints these rows, in its own notation, on the standard output of its task managers.");
    return sink(step, {{"connector", "print"}, {"print-identifier", step.stage.spec.id}});
}

std::string fileSink(const Step& step) {
    if (step.text("path") == "-")
        return printSink(step);
    const std::filesystem::path path =
        std::filesystem::absolute(step.draft.context.folder / step.text("path"));
    const std::string extension = lowerCase(path.extension().string());
    if (step.text("format").empty() ? extension == ".csv" || extension == ".parquet"
                                    : step.text("format") != "jsonl")
        throw NoEquivalent("Of files, only JSON lines are exported.");
    if (updates(step))
        throw NoEquivalent(
            "In a streaming job, Flink cannot write running totals to a file. Write them to a topic.");
    step.note(fmt::format("Flink writes its parts into the folder {}.parts.", path.string()));
    Options options{{"connector", "filesystem"}, {"path", path.string() + ".parts"}};
    addJson(options, "");
    return sink(step, options);
}

} // namespace millrace::flink
