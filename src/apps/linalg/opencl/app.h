#pragma once

#include "src/sdk/opencl.h"

namespace ebbwork::linalg {

const sdk::OpenclApp& opencl_app();

}  // namespace ebbwork::linalg
