#include "src/apps/multibeam/result/writer.h"

#include <fmt/core.h>

namespace ebbwork::multibeam {
namespace {

std::string plot_element(std::span<const std::uint8_t> plot) {
  constexpr std::size_t kLongestOpenLine = 73;
  constexpr std::string_view kLineStart = "\n    ";
  std::string text(kLineStart);
  for (std::size_t i = 0; i < plot.size(); ++i) {
    text += std::to_string(plot[i]);
    if (i + 1 == plot.size()) break;
    text += ',';
    if (text.size() - text.rfind('\n') - 1 > kLongestOpenLine) text += kLineStart;
  }
  text += "\n  ";
  return fmt::format("  <pot length={} encoding=\"x-csv\">{}</pot>\n", text.size(), text);
}

}  // namespace

std::string result_opening(std::string_view header) {
  return fmt::format("<result>\n  {}\n", header);
}

std::string result_record(const Signal& signal) {
  std::string text = fmt::format("<{}>\n", signal.tag());
  for (const Field& field : fields_of(signal.kind)) {
    const double value = field.value == nullptr ? 0 : signal.*field.value;
    text += fmt::format("  <{0}>{1:.14g}</{0}>\n", field.tag, value);
  }
  if (!signal.pot.empty()) text += plot_element(signal.pot);
  text += fmt::format("</{}>\n", signal.tag());
  if (!signal.best && (signal.kind == Kind::kGaussian || signal.kind == Kind::kPulse)) text += '\n';
  return text;
}

}  // namespace ebbwork::multibeam
