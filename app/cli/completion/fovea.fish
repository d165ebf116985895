# Completion for fovea. The command itself says what may come next.
function __fovea_offers
    set -l words (commandline --tokenize --cut-at-cursor --current-process)
    set -l start (commandline --current-token | string unescape)
    set -l offers (fovea __complete $words[2..] "$start" 2>/dev/null)
    set -q offers[1]; and printf '%s\n' $offers
end
complete --command fovea --condition '__fovea_offers >/dev/null' --no-files \
    --arguments '(__fovea_offers)'
