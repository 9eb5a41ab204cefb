#pragma once

#include "src/sdk/opencl.h"

namespace ebbwork::multibeam {

const sdk::OpenclApp& opencl_app();

}  // namespace ebbwork::multibeam
