#include "bindings/c/ebbwork.h"

const char* ebbwork_version() {
  return EBBWORK_VERSION;
}
