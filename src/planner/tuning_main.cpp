// A TuningProcess starts its own executable again, since only that has the same kernel variants.
// The executable may be anyone's, such as an author's test that calls sdk::verify(). So the linker
// is told to start every program here (--wrap=main), and no main() has to know about it.
#include "src/planner/tuning_process.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" int __real_main(int argc, char** argv, char** environment);

extern "C" int __wrap_main(int argc, char** argv, char** environment) {
  using ebbwork::planner::TuningProcess;
  if (argc == 2 && argv[1] == TuningProcess::kFlag) TuningProcess::serve();
  return __real_main(argc, argv, environment);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
