# Bash completion for warpgauge. Its words come from the program's own help and lists.
# shellcheck shell=bash

_warpgauge() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local commands command=profile help words
  commands=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  .*/\1/p')
  if grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then command=${COMP_WORDS[1]}; fi
  help=$("$program" "$command" --help)

  if [[ $previous == --section ]]; then
    words=$("$program" list sections | awk 'NR > 1 { print $1 }')
  elif [[ $previous == --metrics ]]; then
    words=$("$program" list metrics | awk 'NR > 1 { print $1 }')
  elif [[ $previous == explain ]]; then
    words=$({ "$program" list metrics && "$program" list rules; } | awk '$1 != "metric" && $1 != "rule" { print $1 }')
  elif [[ $previous == list ]]; then
    words="sets sections rules experiments metrics counters chips"
  elif [[ $word == -* ]]; then
    words=$(grep -oE '^  (-[a-z], )?--[a-z-]+' <<<"$help" | grep -oE -- '--[a-z-]+')
  elif [[ $previous == --?* ]]; then
    words=$(grep -oE -- "^  $previous [a-z-]+(\|[a-z-]+)+" <<<"$help" | awk '{ gsub(/\|/, " ", $2); print $2 }')
  elif ((COMP_CWORD == 1)); then
    words=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word")
}

complete -o default -F _warpgauge warpgauge
