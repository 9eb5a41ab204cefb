// The binary encoding of messages, slices and checkpoints.
//
// Numbers are little-endian at their own width. Strings, vectors and maps are a 64-bit count and
// the elements. An optional or a variant is one selector byte and the value. A struct is its
// fields in the order in which it lists them:
//
//   struct Point {
//     float x, y;
//     static auto fields(auto& self) { return std::tie(self.x, self.y); }
//   };
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "src/base/bytes.h"
#include "src/base/error.h"

namespace ebbwork {

static_assert(std::endian::native == std::endian::little);

// A field of a message may be an open file, which the receiving process can then use too.
class Fd;
using SharedFile = std::shared_ptr<const Fd>;

namespace serial {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept Record = requires(T& value) { T::fields(value); };

template <class T>
concept Empty = std::is_empty_v<T> && !Record<T>;

template <class T>
concept Sequence = requires(T& value) { value.resize(0); };

class Writer {
public:
  template <Number T>
  void put(T value) {
    const std::size_t end = bytes_.size();
    bytes_.resize(end + sizeof value);
    std::memcpy(&bytes_[end], &value, sizeof value);
  }

  template <Record T>
  void put(const T& value) {
    std::apply([this](const auto&... field) { (this->put(field), ...); }, T::fields(value));
  }

  template <Empty T>
  void put(const T& /*value*/) {}

  template <Sequence T>
  void put(const T& values) {
    put(std::uint64_t{values.size()});
    for (const auto& value : values) put(value);
  }

  template <class Key, class Value>
  void put(const std::map<Key, Value>& values) {
    put(std::uint64_t{values.size()});
    for (const auto& [key, value] : values) {
      put(key);
      put(value);
    }
  }

  void put(const Bytes& bytes) {
    put(std::uint64_t{bytes.size()});
    append(bytes_, bytes);
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class... Ts>
  void put(const std::variant<Ts...>& value) {
    put(static_cast<std::uint8_t>(value.index()));
    std::visit([this](const auto& held) { this->put(held); }, value);
  }

  void put(const SharedFile& file) {
    put(file != nullptr);
    if (file) files_.push_back(file);
  }

  // The open files that have to be sent along with the bytes.
  [[nodiscard]] const std::vector<SharedFile>& files() const { return files_; }
  Bytes take() { return std::move(bytes_); }

private:
  Bytes bytes_;
  std::vector<SharedFile> files_;
};

// Throws Error on bytes that no Writer could have made.
class Reader {
public:
  explicit Reader(ByteView bytes, std::deque<SharedFile> files = {})
      : rest_(bytes), files_(std::move(files)) {}

  template <Number T>
  void get(T& value) {
    require(sizeof value <= rest_.size());
    if constexpr (std::is_same_v<T, bool>) require(rest_.front() <= std::byte{1});
    std::memcpy(&value, rest_.data(), sizeof value);
    rest_ = rest_.subspan(sizeof value);
  }

  template <Record T>
  void get(T& value) {
    std::apply([this](auto&... field) { (this->get(field), ...); }, T::fields(value));
  }

  template <Empty T>
  void get(T& /*value*/) {}

  template <Sequence T>
  void get(T& values) {
    const auto count = next<std::uint64_t>();
    require(count <= rest_.size());
    // An element may take far more memory than bytes, so the count alone is not believed.
    values.resize(0);
    if constexpr (Number<typename T::value_type>) values.reserve(count);
    while (values.size() < count) values.push_back(next<typename T::value_type>());
  }

  template <class Key, class Value>
  void get(std::map<Key, Value>& values) {
    values.clear();
    for (auto count = next<std::uint64_t>(); count > 0; --count) get(values[next<Key>()]);
  }

  void get(Bytes& bytes) {
    const auto count = next<std::uint64_t>();
    require(count <= rest_.size());
    bytes.assign(rest_.data(), rest_.data() + count);
    rest_ = rest_.subspan(count);
  }

  template <class T>
  void get(std::optional<T>& value) {
    value.reset();
    if (next<bool>()) value = next<T>();
  }

  template <class... Ts>
  void get(std::variant<Ts...>& value) {
    const std::size_t selector = next<std::uint8_t>();
    require(selector < sizeof...(Ts));
    std::size_t index = 0;
    ((index++ == selector ? get(value.template emplace<Ts>()) : void()), ...);
  }

  void get(SharedFile& file) {
    file = nullptr;
    if (!next<bool>()) return;
    require(!files_.empty());
    file = std::move(files_.front());
    files_.pop_front();
  }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  void expect_end() const { require(rest_.empty() && files_.empty()); }

private:
  static void require(bool condition) {
    if (!condition) throw Error("the data is cut short or damaged");
  }

  ByteView rest_;
  std::deque<SharedFile> files_;
};

}  // namespace serial

template <class... Ts>
Bytes encode(const Ts&... values) {
  serial::Writer writer;
  (writer.put(values), ...);
  return writer.take();
}

template <class T>
T decode(ByteView bytes, std::deque<SharedFile> files = {}) {
  serial::Reader reader(bytes, std::move(files));
  auto value = reader.next<T>();
  reader.expect_end();
  return value;
}

}  // namespace ebbwork
