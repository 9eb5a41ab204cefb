#include "src/platform/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <climits>
#include <functional>
#include <limits>
#include <system_error>

#include "src/base/error.h"
#include "src/base/yield.h"
#include "src/platform/process.h"

namespace ebbwork {
namespace {

// NAME.ebbwork-THREAD.tmp
constexpr std::string_view kWriterPrefix = ".ebbwork-";
constexpr std::string_view kTemporaryExtension = ".tmp";

struct stat status_of(const Fd& file, std::string_view name) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) throw_errno(fmt::format("{}: cannot read", name));
  return status;
}

// Two threads may be writing the same file. The system numbers threads as it does processes.
fs::path temporary_for(const fs::path& path) {
  const std::string ending = fmt::format("{}{}{}", kWriterPrefix, gettid(), kTemporaryExtension);
  const std::string name = path.filename().native() + ending;
  return path.parent_path() / (name.size() <= NAME_MAX ? name : "unfinished" + ending);
}

// Passes the file's first `length` bytes, or all of them, to `use` in pieces with their offsets.
void read_in_pieces(const Fd& file, std::string_view name, std::uint64_t length,
                    const std::function<void(std::uint64_t, ByteView)>& use) {
  Bytes buffer(std::size_t{1} << 16);
  for (std::uint64_t offset = 0; offset < length; offset += buffer.size()) {
    buffer.resize(std::min<std::uint64_t>(buffer.size(), length - offset));
    const ByteView piece = read_at(file, name, offset, buffer);
    use(offset, piece);
    if (piece.size() < buffer.size()) return;
  }
}

void replace_file(const fs::path& path, const std::function<void(const Fd&)>& fill) {
  if (std::error_code ignored; fs::is_other(path, ignored)) {
    throw Error(path.string() + ": cannot write: not a regular file");
  }
  const fs::path temporary = temporary_for(path);
  const std::string action = path.string() + ": cannot write";
  // In a shared folder, what lies under that name may be another user's, or a link.
  unlink(temporary.c_str());
  const Fd file =
      Fd::checked(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), action);
  try {
    fill(file);
    sync(file, path.native());
    rename_durably(temporary, path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace

Fd open_input(const fs::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file && is_transient(errno)) throw_errno(path.string() + ": cannot open");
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

Fd open_folder(const fs::path& path) {
  return Fd::checked(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                     path.string() + ": cannot open");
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

void resize(const Fd& file, std::string_view name, std::uint64_t size) {
  if (ftruncate(file.get(), static_cast<off_t>(size)) != 0)
    throw_errno(fmt::format("{}: cannot write", name));
}

void sync(const Fd& file, std::string_view name) {
  if (fsync(file.get()) == 0) return;
  posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);  // it leaves errno as it is
  throw_errno(fmt::format("{}: cannot write to disk", name));
}

Bytes read_file(const fs::path& path, std::uint64_t most_bytes) {
  const Fd file = open_input(path);
  if (size_of(file, path.native()) > most_bytes) {
    throw InputError(path, fmt::format("it is over {} MiB, which is too large", most_bytes >> 20));
  }
  return read_all(file, path.native());
}

Hasher hash_of(const Fd& file, std::string_view name, std::uint64_t length, Hasher hasher) {
  read_in_pieces(file, name, length, [&hasher](std::uint64_t /*offset*/, ByteView piece) {
    hasher.add(piece);
    yield();
  });
  return hasher;
}

std::uint64_t hash_file(const fs::path& path) {
  return hash_of(open_input(path), path.native(), UINT64_MAX).value();
}

void rename_durably(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) {
    if (errno != EXDEV) throw_errno(to.string() + ": cannot write");
    copy_atomically(from, to);
    unlink(from.c_str());
    return;
  }
  // Some file systems cannot sync a folder, and the rename has happened either way.
  const Fd folder(open(fs::absolute(to).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

void write_atomically(const fs::path& path, ByteView bytes, std::optional<fs::perms> permissions) {
  replace_file(path, [&](const Fd& file) {
    if (permissions) fchmod(file.get(), static_cast<mode_t>(*permissions));
    write_at(file, path.native(), 0, bytes);
  });
}

void write_shared(const fs::path& path, ByteView bytes) {
  using enum fs::perms;
  write_atomically(path, bytes, owner_read | owner_write | group_read | group_write | others_read);
}

bool is_abandoned_temporary(const fs::path& path) {
  const std::string writer = path.stem().extension();
  pid_t pid = 0;
  if (path.extension() != kTemporaryExtension || !writer.starts_with(kWriterPrefix)) return false;
  const auto parsed =
      std::from_chars(writer.data() + kWriterPrefix.size(), writer.data() + writer.size(), pid);
  return *parsed.ptr == '\0' && pid > 0 && !process_exists(pid);
}

void copy_atomically(const fs::path& from, const fs::path& to) {
  const Fd source = open_input(from);
  replace_file(to, [&](const Fd& file) {
    read_in_pieces(source, from.native(), UINT64_MAX,
                   std::bind_front(write_at, std::cref(file), to.native()));
  });
}

std::uint64_t append_to(const fs::path& path, std::string_view text) {
  const Fd file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666));
  return file && write(file.get(), text.data(), text.size()) > 0 ? size_of(file, path.native()) : 0;
}

void remove_if_present(const fs::path& path) {
  if (std::error_code error; !fs::remove(path, error) && error)
    throw Error(fmt::format("{}: cannot remove: {}", path.native(), error.message()));
}

void discard(const fs::path& path) {
  unlink(path.c_str());
}

void discard_all(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

std::size_t longest_name_in(const fs::path& folder) {
  const long limit = pathconf(folder.c_str(), _PC_NAME_MAX);
  return limit > 0 ? limit : std::numeric_limits<std::size_t>::max();
}

std::vector<fs::path> entries_of(const fs::path& folder, std::string_view prefix,
                                 std::string_view suffix) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(prefix) && name.ends_with(suffix)) paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  errno = error.value();
  if (error) throw_errno(path.string() + ": cannot create the folder");
}

void lock(const Fd& file) {
  if (TEMP_FAILURE_RETRY(flock(file.get(), LOCK_EX)) != 0) throw_errno("cannot lock a file");
}

bool try_lock(const Fd& file) {
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw_errno("cannot lock a file");
  return false;
}

bool may_be_locked(const fs::path& path) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return errno != ENOENT;
  struct flock holder{};
  holder.l_type = F_WRLCK;
  return fcntl(file.get(), F_GETLK, &holder) != 0 || holder.l_type != F_UNLCK;
}

}  // namespace ebbwork
