#include "src/planner/brief.h"

#include <map>
#include <utility>

#include "src/base/error.h"

namespace ebbwork::planner {
namespace {

// By the problem type's name and size.
auto& families() {
  static std::map<std::pair<std::string, std::size_t>, Subject (*)(ByteView)> makers;
  return makers;
}

}  // namespace

bool Brief::enrol(const char* type, std::size_t size, Subject (*make)(ByteView)) noexcept {
  return families().try_emplace({type, size}, make).second;
}

Subject Brief::subject() const {
  const auto family = families().find({type, specimen.size()});
  if (family == families().end()) throw Error(fmt::format("{}: there is no such family", key));
  return family->second(specimen);
}

}  // namespace ebbwork::planner
