# shellcheck shell=bash
# Completion for fovea. The command itself says what may come next.
_fovea() {
    local word words=("${COMP_WORDS[@]:1:COMP_CWORD}")
    words=("${words[@]//[\\\"]/}")
    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        [[ $word != *= ]] || compopt -o nospace 2>/dev/null
        [[ $2 != "${COMP_WORDS[COMP_CWORD]}" ]] || printf -v word %q "$word"
        COMPREPLY+=("$word")
    done < <("$1" __complete "${words[@]/#\~/$HOME}" 2>/dev/null)
}
complete -o default -F _fovea fovea
