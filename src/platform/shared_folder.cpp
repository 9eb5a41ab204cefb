#include "src/platform/shared_folder.h"

#include <fcntl.h>
#include <sys/xattr.h>

#include <array>

#include "src/base/error.h"
#include "src/platform/file_stamp.h"

namespace ebbwork {

Fd try_lock_file(const fs::path& path) {
  const int opened = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (opened < 0 && (errno == ENOENT || errno == ESTALE)) return {};
  Fd file = Fd::checked(opened, path.string() + ": cannot open for writing");
  struct flock whole{};
  whole.l_type = F_WRLCK;
  if (fcntl(file.get(), F_OFD_SETLK, &whole) != 0) {
    if (errno == EAGAIN || errno == EACCES || errno == ESTALE) return {};
    throw_errno(path.string() + ": cannot lock");
  }
  return FileStamp::of_open(file).identity == FileStamp::of(path).identity ? std::move(file) : Fd();
}

// NFS asks the server whenever something is opened.
void refresh_folder(const fs::path& folder) {
  const Fd opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

bool set_attribute(const fs::path& path, const char* name, std::string_view text) {
  return setxattr(path.c_str(), name, text.data(), text.size(), 0) == 0;
}

std::optional<std::string> attribute_of(const fs::path& path, const char* name) {
  std::array<char, 1024> buffer{};
  const ssize_t size = getxattr(path.c_str(), name, buffer.data(), buffer.size());
  if (size < 0) return std::nullopt;
  return std::string(buffer.data(), static_cast<std::size_t>(size));
}

}  // namespace ebbwork
