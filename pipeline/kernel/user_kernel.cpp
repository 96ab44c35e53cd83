#include "pipeline/kernel/user_kernel.h"

#include "kernels/device_module.h"
#include "kernels/tensors/operations.h"
#include "pipeline/graph/pipeline.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <sstream>

namespace millrace {
namespace {

using Role = KernelParam::Role;

/// Remembers the latest few answers. Work is done outside its lock, so that one thread never waits for
/// another's.
template <class Answer>
class Memo {
public:
    template <class Work>
    Answer find(const std::string& question, Work work) {
        constexpr size_t most = 32;
        std::unique_lock lock(mutex_);
        if (const auto known = std::ranges::find(answers_, question, &Entry::first);
            known != answers_.end()) {
            answers_.splice(answers_.begin(), answers_, known);
            return known->second;
        }
        lock.unlock();
        Answer answer = work();
        lock.lock();
        answers_.emplace_front(question, answer);
        if (answers_.size() > most)
            answers_.pop_back();
        return answer;
    }

private:
    using Entry = std::pair<std::string, Answer>;

    std::mutex mutex_;
    std::list<Entry> answers_;
};

void readLog(const std::string& log, UserKernel& kernel) {
    static const RE2 form(R"(kernel\.cu\((\d+)\): (?:catastrophic )?(error|warning)[^:]*: (.*))",
                          RE2::Latin1);
    static const RE2 atEnd(R"(At end of source: error[^:]*: (.*))", RE2::Latin1);
    std::istringstream lines(log);
    int line = 0;
    std::string kind;
    std::string message;
    for (std::string text; std::getline(lines, text);)
        if (RE2::FullMatch(text, form, &line, &kind, &message))
            (kind == "error" ? kernel.errors : kernel.warnings).emplace_back(line, message + '.');
        else if (RE2::FullMatch(text, atEnd, &message))
            kernel.errors.emplace_back(1 + std::ranges::count(kernel.source, '\n'), message + " at the end.");
}

void build(UserKernel& kernel) {
    static const RE2 entry(R"(\.entry\s+([\w$]+))");
    const CompiledKernel compiled = loadModule("sim").compileKernel(kernel.source);
    readLog(compiled.log, kernel);
    if (compiled.code.empty() && kernel.errors.empty())
        throw KernelError(0, "It does not compile. " + compiled.log);
    if (compiled.code.empty())
        return;
    std::vector<KernelParam> params = parseSignature(kernel.source);
    if (!RE2::PartialMatch(compiled.code, entry, &kernel.entry))
        throw KernelError(0,
                          "The compiler made no kernel of it. A template is not compiled until it is used.");
    kernel.params = std::move(params);
    kernel.ptx = compiled.code.substr(0, compiled.code.find('\0'));
}

/// The simulator's sentence names the line in its middle, and a setting that does not apply here.
KernelError explain(std::string fault) {
    static const RE2 place(
        R"(, in kernel .* at (?:[^,]*kernel\.cu:(\d+)|[^,]*), (block \(\d+),0,0\), (thread \(\d+),0,0\))");
    static const RE2 setting(R"( \(MILLRACE_SIM_\w+ raises the limit\))");
    static const RE2 bracket(R"((block|thread) \((\d+)(?:,0,0\))?)");
    static const RE2 otherPlace(R"( at (?:/.*?/)?kernel\.cu:(\d+))");
    std::string line;
    RE2::PartialMatch(fault, place, &line);
    RE2::Replace(&fault, place, R"(, in \2, \3)");
    RE2::GlobalReplace(&fault, bracket, R"(\1 \2)");
    RE2::GlobalReplace(&fault, otherPlace, R"( on line \1)");
    RE2::Replace(&fault, setting, "");
    return {line.empty() ? 0 : std::stoi(line),
            (line.empty() ? "The kernel cannot run: " : "") + fault + '.'};
}

} // namespace

std::shared_ptr<const UserKernel> UserKernel::compile(const std::string& given) {
    static Memo<std::shared_ptr<const UserKernel>> compiled;
    // A stage's parameter loses the space at its end.
    const std::string source = given.substr(0, given.find_last_not_of(" \t\r\n") + 1);
    return compiled.find(source, [&] {
        auto kernel = std::make_shared<UserKernel>(UserKernel{source});
        try {
            build(*kernel);
        } catch (const KernelError& error) {
            kernel->errors.push_back(error);
        } catch (const DeviceError& error) {
            kernel->errors.emplace_back(0, error.what());
        }
        return kernel;
    });
}

std::string KernelLaunch::valueOf(const KernelParam& param, int32_t rows) const {
    const auto given = values.find(param.name);
    uint64_t word = 0;
    storeReal(param.element, &word, 0,
              param.role == Role::Rows ? rows
              : given != values.end()  ? given->second
                                       : param.usual);
    return {reinterpret_cast<const char*>(&word), static_cast<size_t>(elementBytes(param.element))};
}

sim::Sandbox KernelLaunch::prepare(const HostTable& inputs) const {
    sim::Sandbox sandbox{{}, kernel->ptx, kernel->entry, blocksFor(inputs.rows), threads};
    for (const KernelParam& param : kernel->params) {
        if (param.role == Role::Rows || param.role == Role::Value) {
            sandbox.arguments.push_back({valueOf(param, inputs.rows)});
            continue;
        }
        std::vector<uint64_t> items(inputs.rows);
        const HostColumn* column = param.role == Role::Input ? inputs.find(param.name) : nullptr;
        for (int32_t row = 0; column != nullptr && row < inputs.rows; ++row) {
            if (column->type == Type::Float64)
                storeReal(param.element, items.data(), row, column->real(row));
            else
                convertElement(column->type == Type::Bool ? Element::Bool : Element::Int64,
                               column->type == Type::Bool ? static_cast<const void*>(column->bytes.data())
                                                          : column->words.data(),
                               row, param.element, items.data(), row);
        }
        sandbox.arguments.push_back(
            {{reinterpret_cast<const char*>(items.data()), items.size() * elementBytes(param.element)},
             true});
    }
    return sandbox;
}

std::optional<KernelError> KernelLaunch::run(sim::Sandbox& sandbox) const {
    loadModule("sim").interpret(sandbox);
    return sandbox.fault.empty() ? std::nullopt : std::optional(explain(sandbox.fault));
}

HostTable KernelLaunch::outputsOf(const sim::Sandbox& sandbox, int32_t rows) const {
    HostTable table{rows};
    for (size_t index = 0; index < kernel->params.size(); ++index) {
        const KernelParam& param = kernel->params[index];
        if (param.role != Role::Output)
            continue;
        std::vector<uint64_t> items(rows);
        std::ranges::copy(sandbox.arguments[index].bytes, reinterpret_cast<char*>(items.data()));
        HostColumn& column = table.columns.emplace_back(param.name, itemType(param.element), rows);
        for (int32_t row = 0; row < rows; ++row) {
            if (column.type == Type::Float64)
                column.appendReal(loadReal(param.element, items.data(), row));
            else if (column.type == Type::Bool)
                column.appendBool(loadWhole(param.element, items.data(), row) != 0);
            else
                column.appendInteger(loadWhole(param.element, items.data(), row));
        }
    }
    return table;
}

std::optional<KernelError> KernelLaunch::tryOut() const {
    static Memo<std::optional<KernelError>> tried;
    return tried.find(fmt::format("{} {} {}", threads, values, kernel->source), [this] {
        // The last block is nearly empty, which shows a missing check of n.
        HostTable ones{static_cast<int32_t>(threads) + 3};
        for (const KernelParam& param : kernel->params) {
            HostColumn& column = ones.columns.emplace_back(param.name, Type::Int64);
            while (column.rows < ones.rows)
                column.appendInteger(1);
        }
        sim::Sandbox sandbox = prepare(ones);
        sandbox.detectRaces = true;
        return run(sandbox);
    });
}

std::map<std::string, double> parseKernelValues(const std::vector<std::string>& entries) {
    std::map<std::string, double> values;
    for (const std::string& entry : entries) {
        std::string name;
        double value = 0;
        if (!RE2::FullMatch(entry, R"(\s*(\w+)\s*=\s*(\S+)\s*)", &name, &value) || !std::isfinite(value))
            throw std::invalid_argument(
                fmt::format("\"{}\" is not a name and a number, such as gain = 2.", entry));
        values[name] = value;
    }
    return values;
}

std::optional<KernelLaunch> launchSettings(const StageSpec& stage) {
    KernelLaunch launch;
    const std::string block = stage.text("block");
    if (!block.empty() && (!RE2::FullMatch(block, R"(\s*(\d+)\s*)", &launch.threads) || launch.threads < 1 ||
                           launch.threads > 1'024))
        return std::nullopt;
    try {
        launch.values = parseKernelValues(stage.list("values"));
    } catch (const std::invalid_argument&) {
        // The stage's own error says what is wrong with them.
        launch.values.clear();
    }
    return launch;
}

} // namespace millrace
