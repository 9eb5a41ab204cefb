#include "src/apps/linalg/libzip.h"

#include "src/base/error.h"
#include "src/platform/bundled_files.h"
#include "src/platform/library.h"

namespace ebbwork::linalg {
namespace {

Libzip find_libzip_functions(const std::string& file_name) {
  const std::vector<fs::path> carried = find_bundled(EBBWORK_LIBZIP);
  const Library library(carried.empty() ? EBBWORK_LIBZIP : carried.front().c_str());
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(library.find(name));
    if (function != nullptr) return;
    throw InputError(file_name,
                     fmt::format("reading a .npz file needs libzip: {}",
                                 library.loaded() ? fmt::format("this one lacks {}", name)
                                                  : library.why_not_loaded()));
  };
  Libzip zip{};
  find(zip.discard, "zip_discard");
  find(zip.error_code_zip, "zip_error_code_zip");
  find(zip.error_fini, "zip_error_fini");
  find(zip.error_init, "zip_error_init");
  find(zip.error_set, "zip_error_set");
  find(zip.error_strerror, "zip_error_strerror");
  find(zip.error_to_data, "zip_error_to_data");
  find(zip.fclose, "zip_fclose");
  find(zip.file_get_error, "zip_file_get_error");
  find(zip.fopen_index, "zip_fopen_index");
  find(zip.fread, "zip_fread");
  find(zip.get_error, "zip_get_error");
  find(zip.get_name, "zip_get_name");
  find(zip.get_num_entries, "zip_get_num_entries");
  find(zip.open_from_source, "zip_open_from_source");
  find(zip.source_free, "zip_source_free");
  find(zip.source_function_create, "zip_source_function_create");
  find(zip.source_seek_compute_offset, "zip_source_seek_compute_offset");
  find(zip.stat, "zip_stat");
  return zip;
}

}  // namespace

const Libzip& load_libzip(const std::string& file_name) {
  static const Libzip zip = find_libzip_functions(file_name);
  return zip;
}

}  // namespace ebbwork::linalg
