#compdef fovea
# Completion for fovea. The command itself says what may come next.
local -a offers keys
offers=(${(f)"$(${~words[1]} __complete "${(@Q)words[2,CURRENT]/#\~/$HOME}" 2>/dev/null)"})
(( $#offers )) || { _files; return }
offers=(${${offers//:/\\:}/$'\t'/:})
keys=(${(M)offers:#[^:]##=:*})
_describe fovea keys -S '' || _describe fovea offers
