# Completion of jitdeck's command line in bash. 'jitdeck complete --help' describes the answers.
# shellcheck shell=bash

_jitdeck() {
    local current=$2 words kind finished word
    # COMP_WORDS is also split at = and :. The final dot keeps a last word that is still empty.
    # shellcheck disable=SC2162 # Backslashes escape here, as they do on the line.
    read -a words <<<"${COMP_LINE:0:COMP_POINT}."
    words[-1]=${words[-1]%.}
    COMPREPLY=()
    {
        read -r kind finished
        while IFS=$'\t' read -r word _; do
            [[ $word != "$current"* ]] || COMPREPLY+=("$word")
        done
    } < <("${words[0]/#\~/$HOME}" complete -- "${words[@]:1}" 2>/dev/null)

    if [[ $kind == command && $finished == 0 && $current != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
    elif [[ $kind == folders ]]; then
        compopt -o dirnames
    elif [[ $kind != words ]]; then
        compopt -o default
    fi
}

complete -F _jitdeck jitdeck
