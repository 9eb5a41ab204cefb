# Rewrites a page of the docs for lowdown's man output: under the usual heading, without links or
# pictures, and with a list in place of each table, since those are too wide for a terminal.
NR == 1 {
  printf "# NAME\n\n%s - %s\n\n# DESCRIPTION\n", name, purpose
  next
}
/^```/ { in_code = !in_code }
in_code { print; next }
{
  gsub(/!\[[^]]*\]\([^)]*\)/, "")
  while (match($0, /\[[^]]*\]\([^)]*\)/)) {
    text = substr($0, RSTART + 1)
    $0 = substr($0, 1, RSTART - 1) substr(text, 1, index(text, "]") - 1) substr($0, RSTART + RLENGTH)
  }
  sub(/^##/, "#")
}
!/^\|/ { rows = 0; print; next }
{
  gsub(/\\\|/, "\\&#124;")
  count = split($0, cells, / *\| */) - 1
  if (++rows == 1) split($0, headings, / *\| */)
  if (rows <= 2) next
  printf "%s\n: %s", cells[2], cells[count]
  for (i = 3; i < count; ++i) {
    if (cells[i] != "") printf " (%s: %s)", tolower(headings[i]), cells[i]
  }
  print "\n"
}
END { print "\n# SEE ALSO\n\nebbwork(1), ebbwork-rules(5), and the whole manual in `share/doc/ebbwork/`." }
