#pragma once

#include <string>
#include <vector>

#include "src/cli/page/html.h"

namespace ebbwork::cli {

using Point = sdk::Chart::Point;

// Each has a colour and a mark of its own, so that they differ without colour too.
inline constexpr int kSeries = 5;

// A chart in SVG, whose axes fit whatever is added. Points that cannot be drawn are left out.
class Plot {
public:
  Plot(std::string x_label, std::string y_label)
      : x_label_(std::move(x_label)), y_label_(std::move(y_label)) {}

  void add_line(int series, std::vector<Point> points);
  // Dashed, for what the data is held against.
  void add_guide(std::vector<Point> points);
  void add_mark(int series, Point point, bool solid, std::string tooltip = {});

  [[nodiscard]] Html figure(const Html& caption) const;

  // A series' mark and name, for a caption.
  static Html key(int series, std::string_view name);

private:
  struct Shape {
    std::string style;  // CSS classes
    std::vector<Point> points;
    std::string_view mark = {};  // a path around its only point; empty for a line
    std::string tooltip = {};
  };

  void add(Shape shape);

  std::string x_label_;
  std::string y_label_;
  std::vector<Shape> shapes_;
};

}  // namespace ebbwork::cli
