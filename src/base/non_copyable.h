#pragma once

namespace ebbwork {

// The base of a class that must be neither copied nor moved.
struct NonCopyable {
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
};

// The base of an interface.
struct Polymorphic : NonCopyable {
  virtual ~Polymorphic() = default;
};

}  // namespace ebbwork
