// The plain programs print a line for each answer: its name, a colon, and its numbers.
#pragma once

#include <ebbwork/arrays/batch.h>

#include <iomanip>
#include <iostream>

namespace released {

inline void put(double value) {
  std::cout << ' ' << std::setprecision(17) << value;
}

inline void put(ebbwork::arrays::Complex value) {
  put(value.real());
  put(value.imag());
}

inline void put(ebbwork::arrays::Status status) {
  put(static_cast<int>(status));
}

template <class T>
  requires std::is_integral_v<T>
void put(T value) {
  std::cout << ' ' << value;
}

template <class Values>
void show_all(std::string_view name, const Values& values) {
  std::cout << name << ':';
  for (const auto& value : values) put(value);
  std::cout << '\n';
}

template <class... Values>
void show(std::string_view name, Values... values) {
  std::cout << name << ':';
  (put(values), ...);
  std::cout << '\n';
}

template <class Exception = ebbwork::Error, class Action>
bool throws(Action action) {
  try {
    action();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

}  // namespace released
