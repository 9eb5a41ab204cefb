#pragma once

#include <optional>

namespace ebbwork {

// Returns a copy of the map's value for that key, or nothing if the map has no such key.
template <class Map>
std::optional<typename Map::mapped_type> lookup(const Map& map, const typename Map::key_type& key) {
  const auto entry = map.find(key);
  return entry != map.end() ? std::optional(entry->second) : std::nullopt;
}

}  // namespace ebbwork
