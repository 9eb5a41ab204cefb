#include "src/apps/linalg/input_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "src/apps/linalg/npz.h"

namespace ebbwork::linalg {
namespace {

// These are in the order of Role.
constexpr std::array<std::string_view, 2> kNameOptions = {"matrices", "sides"};

// Two arrays with such names are a system of equations. The last pair of names is what savez(file,
// a, b) gives them.
constexpr auto kUsualNames =
    std::to_array<std::array<std::string_view, 2>>({kNameOptions, {"a", "b"}, {"arr_0", "arr_1"}});

std::string list_names(const std::vector<std::string>& names) {
  constexpr std::size_t kMostListed = 8;
  std::string text;
  for (const std::string& name : std::span(names).first(std::min(names.size(), kMostListed))) {
    text += (text.empty() ? "" : ", ") + excerpt(name);
  }
  if (names.size() > kMostListed) text += fmt::format(" and {} more", names.size() - kMostListed);
  return text;
}

// An archive ends with the names and the checksums of its members.
bool are_one_archive(const sdk::Input& a, const sdk::Input& b) {
  const auto end_of = [](const sdk::Input& input) {
    Bytes end(std::min<std::uint64_t>(input.size(), 1024));
    input.read(input.size() - end.size(), end);
    return end;
  };
  return a.size() == b.size() && end_of(a) == end_of(b);
}

// Gives nothing unless the names are those of one system of equations.
std::optional<std::string> usual_name(const std::vector<std::string>& names, std::size_t role) {
  for (const auto& usual : kUsualNames) {
    const auto named = [&](std::size_t i) {
      return std::ranges::find(names, usual.at(i), to_lower);
    };
    if (names.size() == 2 && named(0) != names.end() && named(1) != names.end())
      return *named(role);
  }
  return std::nullopt;
}

std::string choose_array(std::span<const sdk::Input> inputs, std::size_t role,
                         const std::vector<std::string>& names, const Request& request) {
  const std::string& file = inputs[role].name;
  if (names.empty()) throw InputError(file, "the archive holds no .npy array");
  if (const std::optional<std::string>& asked = request.array_names.at(role)) {
    if (std::ranges::count(names, *asked) > 0) return *asked;
    throw InputError(
        file, fmt::format("it has no array {}, only {}", excerpt(*asked), list_names(names)));
  }
  const bool gives_both = inputs.size() == 2 && are_one_archive(inputs[0], inputs[1]);
  if (names.size() == 1 && gives_both && role == static_cast<std::size_t>(Role::kSides)) {
    throw InputError(file, fmt::format("its only array is {}, so the right-hand sides need a file "
                                       "of their own",
                                       excerpt(names.front())));
  }
  if (names.size() == 1) return names.front();
  if (const auto usual = usual_name(names, role); usual && gives_both) return *usual;
  throw InputError(file, fmt::format("it has the arrays {}; choose one with --set {}=NAME",
                                     list_names(names), kNameOptions.at(role)));
}

}  // namespace

InputArray::InputArray(std::span<const sdk::Input> inputs, Role role, const Request& request)
    : input_(inputs[static_cast<std::size_t>(role)]) {
  const auto index = static_cast<std::size_t>(role);
  const sdk::Input& input = inputs[index];
  Bytes start(std::min<std::uint64_t>(input.size(), kNpyMagic.size()));
  input.read(0, start);
  if (!is_archive(start)) {
    header_ = read_npy_header({input});
    if (!request.array_names.at(index)) return;
    fail(fmt::format("{}= chooses an array of a .npz file, but this is a .npy file",
                     kNameOptions.at(index)));
  }
  NpzArchive archive(input);
  name_ = choose_array(inputs, index, archive.names(), request);
  try {
    NpyFile file = archive.extract(*name_);
    header_ = read_npy_header(file);
    if (file.input.file != input.file) unpacked_bytes_ = file.size;
    input_ = std::move(file.input);
  } catch (const InputError& error) {
    fail(error.diagnostic().cause);
  }
}

void InputArray::fail(std::string_view cause) const {
  throw InputError(input_.name, name_ ? fmt::format("array {}: {}", excerpt(*name_), cause)
                                      : std::string(cause));
}

}  // namespace ebbwork::linalg
