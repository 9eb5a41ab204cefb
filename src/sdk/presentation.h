// What an app gives the commands to show to a person. It is plain data: the commands lay it out as
// text, JSON or a web page, and escape every string.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace ebbwork::sdk {

// A table, such as that of what a finished task found.
struct Summary {
  struct Column {
    std::string name;
    int decimals = 0;  // for numbers shown to a person
  };
  using Cell = std::variant<std::string, double>;

  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

struct Chart {
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
    bool joined = false;  // by a line, or else each has a mark
  };

  std::string caption;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;  // the first five differ in colour and mark
};

// One task's part of the page that `ebbwork report` writes.
struct Report {
  std::string headline;  // the main finding, as a sentence
  std::vector<Chart> charts;
  Summary table;
};

// The answer of `ebbwork compare`, for a validator that has more than two.
struct Verdict {
  std::string name;
  bool passes = false;
  std::vector<std::string> remarks = {};
};

// A made-up input, for `ebbwork generate`.
struct GeneratedInput {
  std::string contents;
  std::string description;  // it introduces the table
  Summary planted;          // what a run should find
};

}  // namespace ebbwork::sdk
