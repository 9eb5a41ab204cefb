#pragma once

#include <optional>
#include <string>

namespace ebbwork {

// A C library that is loaded at run time, since a machine may lack it. Its symbols stay hidden from
// other libraries. It is never unloaded, as it may have started threads.
class Library {
public:
  explicit Library(const char* name);

  [[nodiscard]] bool loaded() const { return handle_ != nullptr; }
  [[nodiscard]] const std::string& why_not_loaded() const { return error_; }

  // Null if the library or the function is missing.
  [[nodiscard]] void* find(const char* function) const;

  // Gives nothing in that case. The types must be those of the function's declaration.
  template <class Result = int, class... Arguments>
  std::optional<Result> call(const char* name, Arguments... arguments) const {
    void* const function = find(name);
    if (function == nullptr) return std::nullopt;
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }

private:
  void* handle_;
  std::string error_;
};

}  // namespace ebbwork
