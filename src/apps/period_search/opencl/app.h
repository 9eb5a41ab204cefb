#pragma once

#include "src/sdk/opencl.h"

namespace ebbwork::period_search {

const sdk::OpenclApp& opencl_app();

}  // namespace ebbwork::period_search
