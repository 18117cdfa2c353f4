# shellcheck shell=bash
# Bash completion for jvmti-attach. The command itself names the JVMs, the agents and their options.

_jvmti_attach() {
    local program=$1 current=$2 words
    # Bash cuts a word at '=' and ':', so COMP_WORDS does not have the arguments as they were typed.
    read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
    [[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || words+=('')
    local item=${words[-1]##*,} choices before=''

    if ((${#words[@]} == 2)); then
        choices="list help $("$program" list 2>/dev/null | awk '$1 ~ /^[0-9]+$/ { print $1 }')"
    elif ((${#words[@]} == 3)); then
        choices=$("$program" list 2>/dev/null | awk 'agents { print $1 } /^Type / { agents = 1 }')
        [[ ${words[1]} == help ]] || choices+=' status stop'
    elif [[ $item != *[=:]* ]]; then
        # A row of the help begins with two spaces and the name, and an '=' if it takes a value.
        choices=$("$program" help "${words[2]}" 2>/dev/null | sed -n 's/^  \([A-Za-z][A-Za-z]*=\?\).*/\1/p')
        before=${current%"$item"} current=$item
        compopt -o nospace 2>/dev/null
    else
        return 0 # a value, for which bash offers the names of files
    fi
    mapfile -t COMPREPLY < <(compgen -P "$before" -W "$choices" -- "$current")
}

complete -o default -F _jvmti_attach jvmti-attach
