#include "app/command.h"
#include "pipeline/kafka/settings.h"
#include "pipeline/stopping/stragglers.h"

#include <fmt/format.h>

#include <map>
#include <span>

namespace millrace::app {

#define MILLRACE_COMMAND(name) Action name##Command(CLI::App& command);
#include "command_list.inc"
#undef MILLRACE_COMMAND

namespace {

/// An error about an argument that is out of place would repeat it.
void refuseLooseSecrets(std::span<char*> arguments) {
    for (size_t i = 1; i < arguments.size(); ++i) {
        const std::string_view argument = arguments[i];
        const std::string_view name = argument.substr(0, argument.find('='));
        const bool flagged = std::string_view(arguments[i - 1]) == "-X";
        if (isAllowedSetting(name) && isSecretSetting(name) &&
            (flagged ? name == argument : name != argument))
            throw UsageError(fmt::format("Write -X {}=VALUE, with no blank around the equals sign.", name));
    }
}

int run(int argc, char** argv) {
    refuseLooseSecrets({argv, argv + argc});
    CLI::App program("A workbench for live Kafka data.", "millrace");
    program.set_version_flag("--version", "millrace " MILLRACE_VERSION);
    program.require_subcommand(0, 1);

    std::map<const CLI::App*, Action> actions;
    // The window is what the program does when no command is named.
    [[maybe_unused]] const auto add = [&](const std::string& name, Command define) {
        CLI::App* command = name == "window" ? &program : program.add_subcommand(name);
        actions[command] = define(*command);
    };
#define MILLRACE_COMMAND(name) add(#name, name##Command);
#include "command_list.inc"
#undef MILLRACE_COMMAND

    try {
        program.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? Done : BadArguments;
    }
    const auto chosen = program.get_subcommands();
    return actions.at(chosen.empty() ? &program : chosen.front())();
}

} // namespace
} // namespace millrace::app

int main(int argc, char** argv) {
    using namespace millrace::app;
    int status = Done;
    try {
        status = run(argc, argv);
    } catch (const std::exception& error) {
        fmt::print(stderr, "millrace: {}\n", error.what());
        status = dynamic_cast<const UsageError*>(&error) != nullptr ? BadArguments : RunFailed;
    }
    return millrace::leaveStragglers(status, std::chrono::milliseconds(20));
}
