# Turns SOURCE, a page of the docs, into PAGE.gz.
file(READ ${SOURCE} text)
string(REGEX REPLACE "^# [^\n]*\n" "" text "${text}")
string(REPLACE "\n##" "\n#" text "${text}")
# A man page has no use for links or pictures.
string(REGEX REPLACE "!\\[[^]]*\\]\\([^)]*\\)" "" text "${text}")
string(REGEX REPLACE "\\[([^]]*)\\]\\([^)]*\\)" "\\1" text "${text}")
file(WRITE ${PAGE}.md "# NAME\n\n${NAME} - ${PURPOSE}\n\n# DESCRIPTION\n${text}
# SEE ALSO\n\nebbwork(1), ebbwork-rules(5), and the whole manual in `share/doc/ebbwork/`.\n")

execute_process(
  COMMAND ${LOWDOWN} -s -tman --out-no-smarty -m title=${NAME} -m section=${SECTION}
          -m "source=ebbwork ${VERSION}" ${PAGE}.md
  COMMAND gzip -9n
  OUTPUT_FILE ${PAGE}.gz
  COMMAND_ERROR_IS_FATAL ANY)
