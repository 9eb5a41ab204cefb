// What an app gives the commands to show to a person. It is plain data: the commands lay it out as
// text, JSON or a web page, and escape every string.
#pragma once

#include <optional>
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
    std::string name;  // for the legend, which leaves out a series without one
    std::vector<Point> points;
    bool joined = false;  // by a line; otherwise each point has a mark
    // Series with the same style have the same colour and mark. By default it is the series' index.
    std::optional<int> style = std::nullopt;
    bool faint = false;        // a line is then dashed, and a mark is hollow
    std::string tooltip = {};  // for its marks; by default, its name
  };

  std::string caption;
  std::string x_label;
  std::string y_label;
  // There are five different styles. A chart without series shows only its title and caption.
  std::vector<Series> series;
  std::string title = {};  // a few words in bold, before the caption
};

// One task's part of the page that `ebbwork report` writes.
struct Report {
  struct Section {
    std::string heading;
    std::vector<Chart> charts = {};
    Summary table = {};
  };

  std::string headline;  // the main finding, as a sentence
  std::vector<Chart> charts;
  Summary table;
  std::vector<Section> sections = {};  // these follow the table
  std::string heading = {};            // by default, the name of the result's file
  // The task's row in the list of all results, which the command also prints. Every report of an
  // app must have the same columns here. By default they are the file's name and the headline.
  Summary overview = {};
  std::string page_title = {};  // by default, "Results of" and the app's name
};

// The answer of `ebbwork compare`, for a validator that has more than two.
struct Verdict {
  std::string name;
  bool passes = false;
  std::vector<std::string> remarks = {};
  Summary table = {};  // printed before the remarks
  // The text of a JSON object. If there is one, `--json` prints its fields in place of the remarks.
  std::string json = {};
};

// A made-up input, for `ebbwork generate`.
struct GeneratedInput {
  std::string contents;
  std::string description;  // it introduces the table
  Summary planted;          // what a run should find
};

}  // namespace ebbwork::sdk
