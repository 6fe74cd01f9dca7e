#!/usr/bin/env bash
# Completion for hexwave. Commands and options come from its own help, so they cannot fall out of date.
_hexwave() {
    local program=$1 current=$2 previous=$3 choices
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    elif [[ $previous == --host ]]; then
        choices="auto scalar avx2 avx512 neon"
    elif [[ $previous == --compile ]]; then
        choices="auto always never"
    elif [[ $previous == --runtime ]]; then
        choices="hip hsa"
    elif [[ $previous == --target ]]; then
        choices=$("$program" coverage --target '?' 2>&1 | tail -n +2)
    elif [[ $current == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\) .*/\1/p')
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}
complete -o default -F _hexwave hexwave
