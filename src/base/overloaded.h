#pragma once

namespace ebbwork {

// Joins lambdas into one function, as std::visit() needs to treat each alternative in its own way.
template <class... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};

}  // namespace ebbwork
