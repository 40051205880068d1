#!/bin/sh
# bundle.sh OUTPUT FILE...: see embed_bundle in Embed.cmake.
set -eu
output=$1
shift
for file in "$@"; do
  printf '%s\0' "$file"
  cat "$file"
  printf '\0'
done >"$output"
