#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "src/base/hasher.h"
#include "src/platform/fd.h"

namespace ebbwork {

namespace fs = std::filesystem;

// Opens a regular file that the user named. Throws InputError if that is not possible.
Fd open_input(const fs::path& path);

// Opens a file to read and write, creating it if need be and keeping its contents.
Fd open_or_create(const fs::path& path);

// Opens a folder, so that it can be locked.
Fd open_folder(const fs::path& path);

// These work by position, since processes that share an open file also share its offset.
// `name` is for error messages.
std::uint64_t size_of(const Fd& file, std::string_view name);
// Fills as much of `buffer` as the file has, and returns that part.
ByteView read_at(const Fd& file, std::string_view name, std::uint64_t offset,
                 std::span<std::byte> buffer);
Bytes read_all(const Fd& file, std::string_view name);
void write_at(const Fd& file, std::string_view name, std::uint64_t offset, ByteView bytes);
void resize(const Fd& file, std::string_view name, std::uint64_t size);

// After a failure, the file's next reader sees what is on the disk, and not what is in the cache.
void sync(const Fd& file, std::string_view name);

// Throws InputError for a file that is over the limit, without reading it. A limit is in whole MiB.
Bytes read_file(const fs::path& path, std::uint64_t most_bytes = UINT64_MAX);

// Adds a file's first `length` bytes to a hash, or all of them. A large file costs no memory.
Hasher hash_of(const Fd& file, std::string_view name, std::uint64_t length,
               Hasher hasher = Hasher());
std::uint64_t hash_file(const fs::path& path);

// Renames, and waits until the new name would survive a power cut. Between file systems it copies,
// and `to` still appears complete or not at all.
void rename_durably(const fs::path& from, const fs::path& to);

// After a crash at any moment, `path` has either its old contents or all of `bytes`.
// Without `permissions`, the umask decides them.
void write_atomically(const fs::path& path, ByteView bytes,
                      std::optional<fs::perms> permissions = std::nullopt);

// Like write_atomically(), for a file in a state directory. The client's user and the volunteer
// must both be able to use the file, whatever their umasks. The folder keeps everyone else out.
void write_shared(const fs::path& path, ByteView bytes);

// Whether a process that has since ended left this file behind, part-way through either of those.
bool is_abandoned_temporary(const fs::path& path);

// Makes `to` a new file with the contents of `from`, which may be the same path.
void copy_atomically(const fs::path& from, const fs::path& to);

// Adds text to the end of a file in one piece, even if other processes are adding to it too.
// It returns the file's new size, or 0 after a failure.
std::uint64_t append_to(const fs::path& path, std::string_view text);

// Throws Error if the file is there and cannot be removed.
void remove_if_present(const fs::path& path);

// Removes a file if it can, and ignores any failure.
void discard(const fs::path& path);
// Likewise, but the path may also be a folder, which goes with all that is in it.
void discard_all(const fs::path& path);

// The most bytes that the name of a file in that folder may have.
std::size_t longest_name_in(const fs::path& folder);

// The entries of a folder whose names start and end so, in name order. A folder that cannot be read
// has none.
std::vector<fs::path> entries_of(const fs::path& folder, std::string_view prefix = "",
                                 std::string_view suffix = "");

// Creates a folder and its parents.
void make_folder(const fs::path& path);

// An exclusive lock belongs to the open file: it goes with the file to other processes,
// and ends when the last copy is closed.
void lock(const Fd& file);
[[nodiscard]] bool try_lock(const Fd& file);

// Whether another program, such as the BOINC client, holds a lock on the file's contents. It is
// also true if that cannot be told.
bool may_be_locked(const fs::path& path);

}  // namespace ebbwork
