#include "src/planner/subject.h"

#include <algorithm>

namespace ebbwork::planner {

std::vector<Subject> Syllabus::subjects() const {
  std::vector<Subject> all;
  all.reserve(subjects_.size());
  for (const auto& [key, subject] : subjects_) all.push_back(subject);
  std::ranges::stable_sort(all, std::greater(), &Subject::weight);
  return all;
}

}  // namespace ebbwork::planner
