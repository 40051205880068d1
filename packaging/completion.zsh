#compdef warpgauge
# Zsh completion for warpgauge. Its words come from the program's own help and lists.

local program=$words[1] previous=$words[CURRENT-1] command=profile
local -a commands choices
commands=(${(f)"$($program --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  .*/\1/p')"})
(( $commands[(Ie)$words[2]] )) && command=$words[2]

case $previous in
  --section) choices=(${(f)"$($program list sections | awk 'NR > 1 { print $1 }')"}) ;;
  --metrics | explain) choices=(${(f)"$($program list metrics | awk 'NR > 1 { print $1 }')"}) ;;
  list) choices=(sets sections rules experiments metrics counters chips) ;;
  --?*) choices=(${(s:|:)"$($program $command --help | grep -oE -- "^  $previous [a-z-]+(\|[a-z-]+)+" | awk '{ print $2 }')"}) ;;
esac

if [[ $PREFIX == -* ]]; then
  compadd -- ${(f)"$($program $command --help | grep -oE '^  (-[a-z], )?--[a-z-]+' | grep -oE -- '--[a-z-]+')"}
elif (( $#choices )); then
  compadd -- $choices
else
  (( CURRENT == 2 )) && compadd -- $commands
  _files
fi
