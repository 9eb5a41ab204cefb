#include "ebbwork/base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <system_error>

#include "ebbwork/base/error.h"
#include "ebbwork/base/give_way.h"
#include "ebbwork/base/memory.h"

namespace ebbwork {
namespace {

struct stat status_of(const Fd& file, std::string_view name) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) throw_errno(fmt::format("{}: cannot read", name));
  return status;
}

}  // namespace

Fd open_input(const fs::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) throw InputError(path, "cannot open: " + std::generic_category().message(errno));
  const mode_t mode = status_of(file, path.native()).st_mode;
  if (S_ISDIR(mode)) throw InputError(path, "this is a folder, not a file");
  if (!S_ISREG(mode)) throw InputError(path, "this is not a regular file");
  return file;
}

Fd open_or_create(const fs::path& path) {
  const std::string action = path.string() + ": cannot open for writing";
  return Fd::checked(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), action);
}

std::uint64_t size_of(const Fd& file, std::string_view name) {
  return status_of(file, name).st_size;
}

ByteView read_at(const Fd& file, std::string_view name, std::uint64_t offset,
                 std::span<std::byte> buffer) {
  std::size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(file.get(), &buffer[done], buffer.size() - done, static_cast<off_t>(offset + done)));
    if (count < 0) throw_errno(fmt::format("{}: cannot read", name));
    if (count == 0) break;
    done += count;
  }
  return buffer.first(done);
}

Bytes read_all(const Fd& file, std::string_view name) {
  Bytes bytes(size_of(file, name));
  bytes.resize(read_at(file, name, 0, bytes).size());
  return bytes;
}

void write_at(const Fd& file, std::string_view name, std::uint64_t offset, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pwrite(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (count < 0) throw_errno(fmt::format("{}: cannot write", name));
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void sync(const Fd& file, std::string_view name) {
  if (fsync(file.get()) != 0) throw_errno(fmt::format("{}: cannot write to disk", name));
}

Bytes read_file(const fs::path& path) {
  return read_all(open_input(path), path.native());
}

std::uint64_t hash_of(const Fd& file, std::string_view name, std::uint64_t length) {
  Bytes buffer(std::size_t{1} << 16);
  Hash hash;
  for (std::uint64_t offset = 0; offset < length; offset += buffer.size()) {
    buffer.resize(std::min<std::uint64_t>(buffer.size(), length - offset));
    const ByteView piece = read_at(file, name, offset, buffer);
    hash.add(piece);
    if (piece.size() < buffer.size()) break;
    give_way();
  }
  return hash.value();
}

std::uint64_t hash_file(const fs::path& path) {
  return hash_of(open_input(path), path.native(), std::numeric_limits<std::uint64_t>::max());
}

void rename_durably(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) {
    if (errno != EXDEV) throw_errno(to.string() + ": cannot write");
    const Fd source = open_input(from);
    write_atomically(to, Pages(source, size_of(source, from.native()), PROT_READ).bytes());
    unlink(from.c_str());
    return;
  }
  // Some file systems cannot sync a folder, and the rename has happened either way.
  const Fd folder(open(fs::absolute(to).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

void write_atomically(const fs::path& path, ByteView bytes, std::optional<fs::perms> permissions) {
  if (fs::is_other(path)) throw Error(path.string() + ": cannot write: not a regular file");
  const fs::path temporary = fmt::format("{}.{}.tmp", path.native(), getpid());
  const std::string action = path.string() + ": cannot write";
  // In a shared folder, what lies under that name may be another user's, or a link.
  unlink(temporary.c_str());
  const Fd file =
      Fd::checked(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), action);
  if (permissions) fchmod(file.get(), static_cast<mode_t>(*permissions));
  try {
    write_at(file, path.native(), 0, bytes);
    sync(file, path.native());
    rename_durably(temporary, path);
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
}

void write_shared(const fs::path& path, ByteView bytes) {
  using enum fs::perms;
  write_atomically(path, bytes, owner_read | owner_write | group_read | group_write | others_read);
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) {
    throw Error(fmt::format("{}: cannot create the folder: {}", path.native(), error.message()));
  }
}

void lock(const Fd& file) {
  if (TEMP_FAILURE_RETRY(flock(file.get(), LOCK_EX)) != 0) throw_errno("cannot lock a file");
}

bool try_lock(const Fd& file) {
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw_errno("cannot lock a file");
  return false;
}

}  // namespace ebbwork
