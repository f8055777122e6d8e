#compdef jitdeck
# Completion of jitdeck's command line in zsh. 'jitdeck complete --help' describes the answers.

local -a answer kind candidates
answer=("${(@f)$(_call_program jitdeck $words[1] complete -- "${(@q)${(@Q)words[2,CURRENT-1]}}" "${(q)PREFIX}")}")
kind=(${=answer[1]})

if [[ $kind[1] == command ]]; then
    shift $((CURRENT - 1 - kind[2])) words
    ((CURRENT = kind[2] + 1))
    _normal
    return
fi

local result=1
compset -P 1 '--[^=]#='
candidates=("${(@)${(@)answer[2,-1]//:/\\:}/$'\t'/:}")
(($#candidates)) && _describe jitdeck candidates && result=0
case $kind[1] in
files) _files && result=0 ;;
folders) _files -/ && result=0 ;;
esac
return result
