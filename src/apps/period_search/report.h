// A result, as a person wants to see it. These functions throw InputError for a bad one.
#pragma once

#include "src/sdk/app.h"

namespace ebbwork::period_search {

// The few trial periods with the lowest rms.
sdk::Summary summarise_result(const sdk::Input& result);

sdk::Report report_result(const sdk::Input& result);

// A row for each trial period.
sdk::Summary tabulate_result(const sdk::Input& result);

}  // namespace ebbwork::period_search
