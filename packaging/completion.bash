# shellcheck shell=bash
# Completes our commands from what their --help says, and otherwise with file names.

_rgma_subcommands() {
    sed -En "s/^(Usage:)? +$1 (\[[^]]*\] )?([a-z]+)( .*|$)/\3/p"
}

# The synopsis and the list of options, but not the prose, which may name another command's.
_rgma_options() {
    sed -En '/^Usage:|^ +(rgma|-)/{ s/^ +//; s/  .*//; p; }' | grep -oE -- '(^|[[ ])--?[a-z][a-z0-9-]*' |
        tr -d '[ '
}

_rgma_complete() {
    local asked=("${1/#\~/$HOME}") name=${1##*/} word=$2 previous=$3 help choices i

    if [[ $name == grm || $name == rgma-grid ]] && ((COMP_CWORD > 1)); then
        asked+=("${COMP_WORDS[1]}")
        for ((i = 2; i < COMP_CWORD; i++)); do
            [[ ${COMP_WORDS[i]} == -- ]] || continue
            # What follows is the command to run, which bash-completion can complete.
            ! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
            return
        done
    fi
    help=$("${asked[@]}" --help 2>/dev/null)
    if [[ $word == -* ]]; then
        choices="$(_rgma_options <<<"$help") --help --version"
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        choices=$(sed -En "/^(Usage:|  -)/s/.*$previous ([a-z][a-z0-9|]*).*/\1/p" <<<"$help" | tr '|' ' ')
    elif ((COMP_CWORD == 1)); then
        choices=$(_rgma_subcommands "$name" <<<"$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word" | sort -u)
}

complete -o default -F _rgma_complete @COMMANDS@
