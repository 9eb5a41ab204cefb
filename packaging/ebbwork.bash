# shellcheck shell=bash
# Completion for bash. It reads --help, so it knows every command and option.

# The first words of the entries in one section of the help on standard input.
_ebbwork_section() {
  awk -v heading="$1:" '/^[A-Z]/ { inside = $0 == heading } inside && /^  [^ ]/ { print $1 }'
}

_ebbwork() {
  local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} path=() choices=
  local help earlier previous=${COMP_WORDS[COMP_CWORD - 1]}
  help=$("$program" --help 2>/dev/null)
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    _ebbwork_section Subcommands <<<"$help" | grep -qxF -e "$earlier" || break
    path+=("$earlier")
    help=$("$program" "${path[@]}" --help 2>/dev/null)
  done

  if [[ $word == -* ]]; then
    choices=$(_ebbwork_section Options <<<"$help" | tr , ' ')
  elif [[ $previous == --rules || "${path[*]}" =~ ^rules\ (use|show|check|explain)$ && $previous != -* ]]; then
    choices=$("$program" rules list --json 2>/dev/null | sed -n 's/^ *"name": "\([a-z-]*\)".*/\1/p')
  else
    choices=$(_ebbwork_section Subcommands <<<"$help")
  fi
  # With no match, file names are offered.
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _ebbwork ebbwork
