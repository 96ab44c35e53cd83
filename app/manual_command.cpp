// Both texts come from the commands' own descriptions, as --help does.
#include "app/command.h"

#include <fmt/ranges.h>

namespace millrace::app {
namespace {

std::string roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char letter : text)
        escaped += letter == '\\'   ? "\\e"
                   : letter == '-'  ? "\\-"
                   : letter == '\n' ? "\n.br\n\\&"
                                    : std::string(1, letter);
    return escaped;
}

std::vector<std::string> flagsOf(const CLI::Option& option) {
    std::vector<std::string> flags;
    for (const std::string& name : option.get_snames())
        flags.push_back("-" + name);
    for (const std::string& name : option.get_lnames())
        flags.push_back("--" + name);
    return flags;
}

std::string section(const CLI::App& command) {
    std::string text;
    for (const CLI::Option* option : command.get_options()) {
        if (option == command.get_help_ptr())
            continue;
        const std::string name =
            option->get_positional() ? option->get_name() : fmt::to_string(fmt::join(flagsOf(*option), ", "));
        const std::string value = option->get_items_expected_max() > 0 ? option->get_type_name() : "";
        text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(name),
                            roff(value.substr(0, value.find(':'))), roff(option->get_description()));
    }
    return command.get_footer().empty() ? text : fmt::format("{}.PP\n{}\n", text, roff(command.get_footer()));
}

std::string manPage(const CLI::App& program) {
    std::string text =
        fmt::format(".TH MILLRACE 1 \"\" \"Millrace " MILLRACE_VERSION
                    "\"\n.SH NAME\nmillrace \\- a workbench for live Kafka data\n"
                    ".SH SYNOPSIS\n\\fBmillrace\\fR [\\fIFILE\\fR]\n.br\n\\fBmillrace\\fR \\fICOMMAND\\fR "
                    "[\\fIOPTION\\fR]...\n"
                    ".SH DESCRIPTION\nWithout a command it opens the window.\n{}.SH COMMANDS\n",
                    section(program));
    for (const CLI::App* command : program.get_subcommands({}))
        text += fmt::format(".SS {}\n{}\n{}", command->get_name(), roff(command->get_description()),
                            section(*command));
    return text +
           ".SH EXIT STATUS\n0 if it finished, 1 if it failed, and 2 for bad arguments or a bad pipeline.\n"
           ".SH SEE ALSO\nThe manual is in share/doc/millrace, below the prefix that Millrace was installed "
           "in.\n";
}

/// The lines of a `case` on the command and the word before.
std::string completions(const CLI::App& command, const std::string& name) {
    std::string cases;
    std::vector<std::string> words;
    std::string operands;
    for (const CLI::Option* option : command.get_options()) {
        // CLI11 gives an option's choices only as part of its type, as in TEXT:{a,b}.
        const std::string type = option->get_type_name();
        const size_t open = type.find('{');
        std::string choices =
            open == std::string::npos ? "" : type.substr(open + 1, type.find('}') - open - 1);
        std::ranges::replace(choices, ',', ' ');
        operands += option->get_positional() ? choices : "";
        for (const std::string& flag : flagsOf(*option)) {
            words.push_back(flag);
            if (!choices.empty())
                cases += fmt::format("    '{} {}') values='{}' ;;\n", name, flag, choices);
        }
    }
    for (const CLI::App* sub : command.get_subcommands({}))
        operands += " " + sub->get_name();
    return cases + fmt::format("    '{0} {0}') flags='{1}' values='{2}' ;;\n    '{0} '*) flags='{1}' ;;\n",
                               name, fmt::join(words, " "), operands);
}

std::string bashCompletion(const CLI::App& program) {
    std::string cases;
    for (const CLI::App* command : program.get_subcommands({}))
        cases += completions(*command, command->get_name());
    return fmt::format(R"(_millrace() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} place='millrace millrace' flags='' values=''
    ((COMP_CWORD == 1)) || place="${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}"
    case $place in
{}{}    esac
    [[ $word != -* ]] || values=$flags
    mapfile -t COMPREPLY < <(compgen -W "$values" -- "$word")
}}
complete -o default -F _millrace millrace
)",
                       cases, completions(program, "millrace"));
}

} // namespace

Action manualCommand(CLI::App& command) {
    command.description("Print the man page, or the script that completes commands in bash.");
    const auto kind = std::make_shared<std::string>();
    command.add_option("kind", *kind, "What to print")->required()->check(CLI::IsMember({"man", "bash"}));
    return [kind, program = command.get_parent()] {
        fmt::print("{}", *kind == "man" ? manPage(*program) : bashCompletion(*program));
        return Done;
    };
}

} // namespace millrace::app
