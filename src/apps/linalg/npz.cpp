#include "src/apps/linalg/npz.h"

#include <algorithm>
#include <exception>

#include "src/apps/linalg/libzip.h"
#include "src/base/yield.h"
#include "src/platform/memory.h"

namespace ebbwork::linalg {
namespace {

constexpr std::string_view kMemberExtension = ".npy";
constexpr std::size_t kUnpackedPiece = std::size_t{1} << 18;

}  // namespace

// Lets libzip read an Input, which may have no file, or one whose offset other processes share.
class NpzArchive::Source {
public:
  Source(const Libzip& zip, const sdk::Input& input)
      : zip_(zip), input_(input), size_(input.size()) {
    zip_.error_init(&error_);
  }
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() { zip_.error_fini(&error_); }

  zip_t* open() {
    zip_source_t* const source = zip_.source_function_create(call, this, &error_);
    if (source == nullptr) fail(&error_);
    zip_t* const archive = zip_.open_from_source(source, ZIP_RDONLY, &error_);
    if (archive != nullptr) return archive;
    zip_.source_free(source);
    fail(&error_);
  }

  [[nodiscard]] std::uint64_t position() const { return position_; }

  [[noreturn]] void fail(zip_error_t* error) const {
    if (failure_) std::rethrow_exception(failure_);
    const int code = zip_.error_code_zip(error);
    if (code == ZIP_ER_MEMORY) throw OutOfMemory("there is not enough memory to read an archive");
    // The list of members comes last, so an archive that has lost its end has none.
    throw InputError(input_.name, code == ZIP_ER_NOZIP ? "the archive is cut short or damaged"
                                                       : fmt::format("cannot read the archive: {}",
                                                                     zip_.error_strerror(error)));
  }

private:
  // An exception must not pass through the library.
  static zip_int64_t call(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    Source& source = *static_cast<Source*>(self);
    try {
      return source.serve(command, data, length);
    } catch (const std::exception&) {
      source.failure_ = std::current_exception();
      source.zip_.error_set(&source.error_, ZIP_ER_READ, 0);
      return -1;
    }
  }

  zip_int64_t serve(zip_source_cmd_t command, void* data, zip_uint64_t length) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_READ:
        length = std::min(length, size_ - position_);
        input_.read(position_, {static_cast<std::byte*>(data), length});
        position_ += length;
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t target =
            zip_.source_seek_compute_offset(position_, size_, data, length, &error_);
        if (target < 0) return -1;
        position_ = target;
        return 0;
      }
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(position_);
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = size_;
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_ERROR:
        return zip_.error_to_data(&error_, data, length);
      default:
        return 0;
    }
  }

  const Libzip& zip_;
  const sdk::Input& input_;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  zip_error_t error_{};
  std::exception_ptr failure_;
};

NpzArchive::NpzArchive(const sdk::Input& input)
    : zip_(load_libzip(input.name)),
      input_(input),
      source_(std::make_unique<Source>(zip_, input)),
      archive_(source_->open(), zip_.discard) {}

NpzArchive::~NpzArchive() = default;

std::vector<std::string> NpzArchive::names() const {
  std::vector<std::string> names;
  for (zip_int64_t i = 0; i < zip_.get_num_entries(archive_.get(), 0); ++i) {
    const char* const member = zip_.get_name(archive_.get(), i, 0);
    if (member == nullptr) source_->fail(zip_.get_error(archive_.get()));
    if (const std::string_view name = member; name.ends_with(kMemberExtension)) {
      names.emplace_back(name.substr(0, name.size() - kMemberExtension.size()));
    }
  }
  return names;
}

NpyFile NpzArchive::extract(const std::string& name) {
  zip_stat_t status{};
  if (zip_.stat(archive_.get(), (name + std::string(kMemberExtension)).c_str(), 0, &status) != 0) {
    source_->fail(zip_.get_error(archive_.get()));
  }
  const bool compressed = status.comp_method != ZIP_CM_STORE;
  if (compressed && status.size > kLargestCompressedArray) {
    throw InputError(input_.name,
                     fmt::format("it unpacks to over {} MiB, which is the limit for a compressed "
                                 "array; write it with save() or savez()",
                                 kLargestCompressedArray >> 20));
  }
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(
      zip_.fopen_index(archive_.get(), status.index, 0), zip_.fclose);
  if (!member) source_->fail(zip_.get_error(archive_.get()));

  SharedMemory unpacked = compressed ? SharedMemory(status.size) : SharedMemory();
  Bytes piece(kUnpackedPiece);
  // libzip verifies the checksum in the read that finds the end.
  for (std::uint64_t done = 0;; yield()) {
    const zip_int64_t count = zip_.fread(member.get(), piece.data(), piece.size());
    if (count < 0) source_->fail(zip_.file_get_error(member.get()));
    if (count == 0 ? done < status.size : done + count > status.size) {
      throw InputError(input_.name, "its length is not the one that the archive gives");
    }
    if (count == 0) break;
    if (compressed) std::copy_n(piece.begin(), count, &unpacked.writable()[done]);
    done += count;
  }
  // libzip does not say where a member lies, but it has just read to the end of this one.
  if (!compressed) return {input_, source_->position() - status.size, status.size};
  return {{input_.name, {}, std::make_shared<Fd>(unpacked.file().duplicate())}};
}

}  // namespace ebbwork::linalg
