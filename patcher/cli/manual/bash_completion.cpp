#include "base/text.hpp"
#include "cli/manual/interface.hpp"
#include "cli/shell_word.hpp"

namespace shadermend::manual {
namespace {

// It splits the line itself, since bash also splits at the ':' and '=' of a patch's options.
constexpr const char* kDriver = R"bash(
_shadermend() {
  local words kind choices takes_command word at lead=
  read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
  [[ ${COMP_LINE:COMP_POINT-1:1} != [[:space:]] ]] || words+=("")
  local last=$((${#words[@]} - 1))
  local current=${words[last]} previous=${words[last - 1]}
  COMPREPLY=()

  local command=${words[1]}
  if ((last > 2)) && _shadermend_has_subcommands "$command"; then command+=-${words[2]}; fi
  _shadermend_values "$command" -
  for ((at = 2; at < last; at++)); do
    [[ ${words[at]} == -- && -n $takes_command ]] || continue
    if declare -F _command_offset >/dev/null; then
      for ((at = 2; at < COMP_CWORD; at++)); do [[ ${COMP_WORDS[at]} != -- ]] || break; done
      _command_offset $((at + 1))
    elif ((at + 1 == last)) && [[ $current != */* ]]; then
      mapfile -t COMPREPLY < <(compgen -c -- "$current")
    else
      compopt -o default
    fi
    return
  done

  if ((last == 1)); then
    _shadermend_values help ""
    choices+=" help --help --version"
  elif [[ $current == --*=* ]]; then
    _shadermend_values "$command" "${current%%=*}"
  elif [[ $current != -* ]]; then
    _shadermend_values "$command" "$previous"
  fi
  case $kind in
    file) compopt -o default ;;
    folder) compopt -o dirnames ;;
    list)
      lead=${2%"${2##*,}"}
      compopt -o nospace
      ;;
  esac
  for word in $choices; do
    [[ $lead$word != "$2"* ]] || COMPREPLY+=("$lead$word")
  done
}
complete -F _shadermend shadermend
)bash";

std::string branch(const std::string& pattern, const Values& values) {
  constexpr const char* kKinds[] = {"none", "text", "file", "folder", "word", "list"};
  return "    " + pattern + ") kind=" + kKinds[static_cast<int>(values.kind)] +
         " choices=" + shell_word(joined(values.words, " ")) + " ;;\n";
}

}  // namespace

std::string bash_completion() {
  std::string text =
      "# bash completion for shadermend, written by its build.\n\n"
      "# What may follow the word $2 in the command $1. For \"-\", the command's options.\n"
      "_shadermend_values() {\n  kind= choices= takes_command=\n  case $1:$2 in\n";
  Values commands{Values::Kind::Word};
  std::vector<std::string> launchers;
  std::vector<std::string> groups;
  for (const Page& page : pages()) {
    const std::string key = page.key();
    if (!page.is_subcommand()) commands.words.push_back(key);
    if (page.has_subcommands) groups.push_back(key);
    Values options{Values::Kind::Word};
    for (const Parameter& option : page.options) {
      options.words.insert(options.words.end(), option.names.begin(), option.names.end());
      if (option.values.kind == Values::Kind::None) continue;
      text += branch(key + ":" + joined(option.names, " | " + key + ":"), option.values);
    }
    if (page.takes_command) {
      launchers.push_back(page.name);
      options.words.emplace_back("--");
    }
    text += branch(key + ":-", options);
    Values rest = page.positionals.empty() ? options : page.positionals[0].values;
    if (page.is_subcommand() && page.positionals.size() > 1) {
      text += branch(key + ":" + page.name.substr(page.name.find(' ') + 1), rest);
      rest = page.positionals[1].values;
    }
    text += branch(key + ":*", rest);
  }
  return text + branch("help:*", commands) + "  esac\n  case $1 in " + joined(launchers, " | ") +
         ") takes_command=1 ;; esac\n}\n\n_shadermend_has_subcommands() {\n  case $1 in " +
         joined(groups, " | ") + ") ;; *) false ;; esac\n}\n" + kDriver;
}

}  // namespace shadermend::manual
