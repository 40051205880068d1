#!/bin/sh
# make_man_page.sh PROGRAM VERSION OUTPUT: the manual page, made from the program's own help so that it cannot go stale.
set -eu
program=$1
export COLUMNS=100 NO_COLOR=1

help_of() {
  echo .nf
  "$program" "$1" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/^/\\\&/'
  echo .fi
}

{
  printf '.TH WARPGAUGE 1 "" "warpgauge %s" "User Commands"\n' "$2"
  printf '%s\n' '.SH NAME' 'warpgauge \- say why a CUDA kernel is slow, from its hardware counters' '.SH DESCRIPTION'
  help_of profile
  for command in $("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  .*/\1/p'); do
    if [ "$command" != profile ]; then
      printf '.SH WARPGAUGE %s\n' "$(echo "$command" | tr '[:lower:]' '[:upper:]')"
      help_of "$command"
    fi
  done
  printf '%s\n' '.SH ENVIRONMENT' \
    .TP '.B CUDA_HOME' 'The toolkit whose CUPTI, nvdisasm and cuobjdump are used.' \
    .TP '.B WARPGAUGE_CUPTI' 'The CUPTI library to load in place of any other.' \
    .TP '.B WARPGAUGE_SANITIZER' 'The library of the Compute Sanitizer API, which the address probe needs.' \
    .TP '.B WARPGAUGE_TOOL_DIR' 'The only folder in which nvdisasm and cuobjdump are looked for.' \
    .TP '.B XDG_CACHE_HOME' 'Counter configurations are kept in its folder warpgauge.' \
    .TP '.B NO_COLOR, COLUMNS' 'Turn colour off; set the width of reports.' \
    '.SH SEE ALSO' 'The manual is installed in share/doc/warpgauge.'
} >"$3"
