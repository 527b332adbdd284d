# shellcheck shell=bash
# Bash completion for nestim. Commands and flags come from the help of the program being typed.

_nestim() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 typed="${COMP_WORDS[*]:1:COMP_CWORD-1} "
  local name command=() choices=()
  COMPREPLY=()
  typed=${typed# }
  while read -r name; do
    if [[ $typed == "$name "* ]]; then
      read -ra command <<<"$name"
    elif [[ $name == "$typed"* ]]; then
      name=${name#"$typed"}
      choices+=("${name%% *}")
    fi
  done < <("$program" --help 2>/dev/null | awk -F '  +' '/^Commands:/, /^$/ { if ($2) print $2 }')

  if [[ $current == -* ]]; then
    mapfile -t choices < <("$program" "${command[@]}" --help 2>/dev/null |
      sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
    ((${#command[@]} > 0)) || choices=(--help --version)
  elif [[ $previous =~ ^--(distribution|curve|estimator|minimizer)$ ]]; then
    mapfile -t choices < <("$program" plugin list --format csv 2>/dev/null |
      sed -nE "s/^${previous#--},([[:alnum:]_-]+),.*/\1/p")
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices[*]}" -- "$current" | sort -u)
}

# Where it offers nothing, file names are completed.
complete -o default -F _nestim nestim
