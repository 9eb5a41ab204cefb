#pragma once

#include <map>

#include "src/cli/page/html.h"

namespace ebbwork::cli {

// Bars along a time axis that has equal slots.
struct Timeline {
  struct Bar {
    std::size_t slot = 0;
    double height = 0;
    std::string tooltip;
  };
  // The bars of several series stand on each other.
  struct Series {
    std::string name;
    std::size_t style = 0;  // there are five
    std::vector<Bar> bars = {};
  };

  std::string title;
  std::size_t slots = 1;
  std::map<double, std::string> labels;  // by their places, counted in slots
  std::vector<Series> series = {};
  double least_top = 0;  // of the axis
};

Html draw(const Timeline& timeline);

}  // namespace ebbwork::cli
