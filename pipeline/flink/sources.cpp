// A source becomes a table of the fields in use, nested as in the messages, and a view that flattens them.
#include "pipeline/flink/draft.h"
#include "pipeline/kafka/read_range.h"
#include "pipeline/text/text.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <fstream>

namespace millrace::flink {
namespace {

/// A value within a message: a field of some type, an object or an array.
struct Node {
    std::string name{};
    std::optional<Type> type{};
    std::vector<Node> fields{};
    std::vector<Node> item{}; ///< One, for an array.

    Node& field(const std::string& key) {
        const auto found = std::ranges::find(fields, key, &Node::name);
        return found != fields.end() ? *found : fields.emplace_back(Node{key});
    }
    TextList declarations() const {
        TextList entries;
        for (const Node& field : fields)
            entries.push_back(identifier(field.name) + " " + field.declaration());
        return entries;
    }
    std::string declaration() const {
        if (int(type.has_value()) + int(!fields.empty()) + int(!item.empty()) > 1)
            throw NoEquivalent(
                fmt::format("{} is read both whole and in parts, but Flink gives it one type.", name));
        if (type)
            return sqlType(*type);
        return item.empty() ? fmt::format("ROW<{}>", fmt::join(declarations(), ", "))
                            : fmt::format("ARRAY<{}>", item[0].declaration());
    }
};

class SourceTable {
public:
    SourceTable(const Step& step, Options options, bool hasMetadata)
        : step_(step), options_(std::move(options)), hasMetadata_(hasMetadata) {}

    std::string statements() {
        checkSample();
        const Columns columns = [this](const std::string& name) { return column(name); };
        const std::string select = step_.selected(columns);
        const std::optional<Clock>& clock = step_.demand().clock;
        const std::string time = clock ? translate(clock->time, columns).text : "";
        if (clock)
            checkTimes(clock->time);
        // Without a field to parse, a bad message would count as a row.
        if (root_.fields.empty())
            root_.field("_unused").type = Type::String;
        TextList entries = root_.declarations();
        for (const auto& [name, declaration] : metadata_)
            entries.push_back(identifier(name) + " " + declaration);
        if (clock) {
            entries.push_back(fmt::format("{} AS CAST(COALESCE({}, {}) AS TIMESTAMP(3))",
                                          identifier(eventTime), time, timeless));
            entries.push_back(
                fmt::format("WATERMARK FOR {0} AS {0} - {1}", identifier(eventTime), interval(clock->delay)));
        }
        const std::string prefix = hasMetadata_ ? "value." : "";
        options_.insert(options_.end(),
                        {{prefix + "format", "json"}, {prefix + "json.ignore-parse-errors", "true"}});
        if (metadata_.contains("_key"))
            options_.insert(
                options_.end(),
                {{"key.format", "raw"}, {"key.fields", "_key"}, {"value.fields-include", "EXCEPT_KEY"}});
        const std::string table = step_.nameOf("messages");
        return createTable(table, entries, options_) +
               step_.view(fmt::format("SELECT {}\nFROM {}", select, identifier(table)));
    }

private:
    void checkSample() const {
        const Sample& sample = step_.draft.samples.at(step_.stage.spec.id);
        const std::string format = step_.text("format");
        if (!sample.encoding.empty() || (format != "auto" && format != "json") ||
            !step_.stage.spec.text("schema").empty())
            throw NoEquivalent(fmt::format("Its messages are {}, and only plain JSON objects are exported.",
                                           sample.encoding.empty() ? "not JSON" : sample.encoding));
        if (!sample.failure.empty() && step_.stage.wanted.all)
            throw NoEquivalent(
                fmt::format("All of its fields are used, but they are not known. {} Let it be read, "
                            "or list the fields in a Compute stage's keep.",
                            sample.failure));
        if (!sample.guessed.empty())
            step_.note(fmt::format("Check the types of {}, which are guessed from their use. {}",
                                   fmt::join(sample.guessed, ", "),
                                   sample.failure.empty() ? "No recent message has a value for them."
                                                          : sample.failure));
    }

    Sql column(const std::string& name) {
        if (name == eventTime)
            return {identifier(name), Type::Timestamp};
        const Type type = step_.stage.plan->output.typeOf(name).value_or(Type::Null);
        if (metadataType(name))
            return {metadata(name), type};
        if (type >= Type::Bytes)
            throw NoEquivalent(
                fmt::format("The field {} has the type {}, which is not exported. Leave it out with a "
                            "Compute stage's keep, or name an item, as in {}[0].",
                            name, typeName(type), name));
        return {field(name, type), type};
    }

    std::string metadata(const std::string& name) {
        static const std::map<std::string, std::string> declarations{
            {"_topic", "STRING METADATA FROM 'topic' VIRTUAL"},
            {"_partition", "BIGINT METADATA FROM 'partition' VIRTUAL"},
            {"_offset", "BIGINT METADATA FROM 'offset' VIRTUAL"},
            {"_time", "TIMESTAMP(3) METADATA FROM 'timestamp' VIRTUAL"},
            {"_headers", "MAP<STRING, BYTES> METADATA FROM 'headers' VIRTUAL"},
            {"_key", "STRING"}};
        const bool header = name.starts_with(headerPrefix);
        const auto found = declarations.find(header ? "_headers" : name);
        if (!hasMetadata_ || found == declarations.end())
            throw NoEquivalent(
                fmt::format("Flink does not give {} for this source.", header ? "headers" : name));
        metadata_.insert(*found);
        return header ? fmt::format("CAST(`_headers`[{}] AS STRING)",
                                    textLiteral(name.substr(headerPrefix.size())))
                      : identifier(name);
    }

    std::string firstKeyOf(std::string_view name) const {
        std::string key(name.substr(0, name.find_first_of(".[", 1)));
        for (const std::string& odd : step_.draft.samples.at(step_.stage.spec.id).oddKeys)
            if (name.starts_with(odd) &&
                (name.size() == odd.size() || name[odd.size()] == '.' || name[odd.size()] == '['))
                key = odd.size() > key.size() ? odd : key;
        return key;
    }

    /// Flink would find no time in them, and so drop every row.
    void checkTimes(const Expr& expr) const {
        static const RE2 readable(R"(\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?|\d+)");
        for (const Expr& argument : expr.args)
            checkTimes(argument);
        const auto& texts = step_.draft.samples.at(step_.stage.spec.id).schema->samples;
        if (expr.name != "as_time" || expr.args.empty() || !texts || !texts->contains(expr.args[0].name))
            return;
        for (const std::string& text : texts->at(expr.args[0].name))
            if (parseTimestamp(text) && !RE2::FullMatch(text, readable))
                throw NoEquivalent(
                    fmt::format("The times in {} are spelled as in {}, but only ISO 8601 is exported.",
                                expr.args[0].name, text));
    }

    std::string field(std::string_view name, Type type) {
        Node* node = &root_;
        std::string path;
        for (std::string_view rest = name; !rest.empty();) {
            const size_t close = rest.find_first_not_of("0123456789", 1);
            if (node != &root_ && rest[0] == '[' && close > 1 && close < 10 && close < rest.size() &&
                rest[close] == ']') {
                path += fmt::format("[{}]", std::stoi(std::string(rest.substr(1, close - 1))) + 1);
                node->item.resize(1, {node->name});
                node = node->item.data();
                rest.remove_prefix(close + 1);
                continue;
            }
            rest.remove_prefix(node != &root_ && rest[0] == '.' ? 1 : 0);
            const std::string key = firstKeyOf(rest);
            path += (path.empty() ? "" : ".") + identifier(key);
            node = &node->field(key);
            rest.remove_prefix(key.size());
        }
        // The items of an array share a type.
        node->type = commonType(node->type.value_or(Type::Null), type);
        return name.find('[') == std::string_view::npos
                   ? path
                   : fmt::format("TRY_CAST({} AS {})", path, sqlType(type));
    }

    const Step& step_;
    Options options_;
    bool hasMetadata_;
    Node root_;
    std::map<std::string, std::string> metadata_;
};

template <class Bound>
std::string millisOf(const Step& step, const Bound& bound) {
    const int64_t time = bound.kind == Bound::Ago ? step.draft.now - bound.value : bound.value;
    if (bound.kind == Bound::Ago)
        step.note(fmt::format("{} ago is fixed as {}.", formatDuration(bound.value),
                              formatTimestamp(time / 1'000 * 1'000)));
    return std::to_string(time / 1'000);
}

} // namespace

Options clusterOptions(const Step& step) {
    Connection connection;
    try {
        connection = step.draft.context.connect(step.text("cluster"), step.text("brokers"));
    } catch (const std::exception&) {
        connection = {};
    }
    if (connection.brokers.empty() || connection.playground) {
        connection = {"localhost:9092"};
        step.note("Put the brokers that Flink is to use in the place of localhost:9092.");
    }
    Options options{{"topic", step.text("topic")}, {"properties.bootstrap.servers", connection.brokers}};
    for (const auto& [name, value] : connection.settings)
        if (name == "sasl.mechanism" || (name == "security.protocol" && lowerCase(value) != "plaintext")) {
            options.emplace_back("properties." + name, value);
            step.note("No secret is exported. Add properties.sasl.jaas.config and the properties.ssl options "
                      "that the cluster needs.");
        }
    return options;
}

std::string kafkaSource(const Step& step) {
    const ReadStart from = parseFrom(step.text("from"));
    const ReadEnd until = parseUntil(step.text("until"));
    if (from.kind == ReadStart::Last || from.kind == ReadStart::Offset || !step.text("partitions").empty())
        throw NoEquivalent("Flink reads every partition from its beginning, its end or a time.");
    Options options = clusterOptions(step);
    options.insert(options.begin(), {"connector", "kafka"});
    options.emplace_back("properties.isolation.level",
                         step.text("aborted") == "show" ? "read_uncommitted" : "read_committed");
    if (from.kind == ReadStart::Beginning || from.kind == ReadStart::End)
        options.emplace_back("scan.startup.mode",
                             from.kind == ReadStart::End ? "latest-offset" : "earliest-offset");
    else
        options.insert(options.end(), {{"scan.startup.mode", "timestamp"},
                                       {"scan.startup.timestamp-millis", millisOf(step, from)}});
    if (until.kind == ReadEnd::End)
        options.emplace_back("scan.bounded.mode", "latest-offset");
    else if (until.kind != ReadEnd::Live)
        options.insert(options.end(), {{"scan.bounded.mode", "timestamp"},
                                       {"scan.bounded.timestamp-millis", millisOf(step, until)}});
    return SourceTable(step, std::move(options), true).statements();
}

std::string fileSource(const Step& step) {
    const std::filesystem::path path =
        std::filesystem::absolute(step.draft.context.folder / step.text("path"));
    if (char first = 0; !(std::ifstream(path) >> first) || first != '{')
        throw NoEquivalent("Of files, only plain JSON lines are exported.");
    step.note(fmt::format("Every machine of the job must be able to read {}.", path.string()));
    return SourceTable(step, {{"connector", "filesystem"}, {"path", path.string()}}, false).statements();
}

} // namespace millrace::flink
