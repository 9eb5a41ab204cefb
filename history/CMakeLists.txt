ebbwork_library(history
  SOURCES database.cpp recorder.cpp records.cpp store.cpp tally.cpp
  PUBLIC ebbwork::rules
  PRIVATE SQLite::SQLite3)
