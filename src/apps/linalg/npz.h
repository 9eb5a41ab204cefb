// NumPy's .npz format, which is a ZIP archive of .npy files.
#pragma once

#include <memory>

#include "src/apps/linalg/npy.h"

struct zip;

namespace ebbwork::linalg {

struct Libzip;

// A compressed array cannot be read in pieces, so it is unpacked into memory.
inline constexpr std::uint64_t kLargestCompressedArray = std::uint64_t{1} << 30;

// Whether a file that begins like this is a ZIP archive.
inline bool is_archive(ByteView start) {
  return text_of(start).starts_with("PK\3\4") || text_of(start).starts_with("PK\5\6");
}

// Its functions throw InputError for an archive that is damaged.
class NpzArchive {
public:
  // `input` must outlive it.
  explicit NpzArchive(const sdk::Input& input);
  NpzArchive(const NpzArchive&) = delete;
  NpzArchive& operator=(const NpzArchive&) = delete;
  ~NpzArchive();

  // The names of the arrays, as numpy.load() gives them.
  [[nodiscard]] std::vector<std::string> names() const;

  // Reads the whole array, to verify its checksum. Only a compressed array is copied into memory.
  NpyFile extract(const std::string& name);

private:
  class Source;

  const Libzip& zip_;
  const sdk::Input& input_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace ebbwork::linalg
