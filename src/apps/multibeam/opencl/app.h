#pragma once

#include "ebbwork/sdk/opencl.h"

namespace ebbwork::multibeam {

const sdk::OpenclApp& opencl_app();

}  // namespace ebbwork::multibeam
