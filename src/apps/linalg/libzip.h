// libzip is loaded at run time. If it were linked, a GPU's driver would bind to the zlib and the
// OpenSSL that ebbwork's archive carries for it, and not to those of the host.
#pragma once

#include <zip.h>

#include <string>

namespace ebbwork::linalg {

// Each member is the library's function of that name, with "zip_" before it.
struct Libzip {
  decltype(&zip_discard) discard;
  decltype(&zip_error_code_zip) error_code_zip;
  decltype(&zip_error_fini) error_fini;
  decltype(&zip_error_init) error_init;
  decltype(&zip_error_set) error_set;
  decltype(&zip_error_strerror) error_strerror;
  decltype(&zip_error_to_data) error_to_data;
  decltype(&zip_fclose) fclose;
  decltype(&zip_file_get_error) file_get_error;
  decltype(&zip_fopen_index) fopen_index;
  decltype(&zip_fread) fread;
  decltype(&zip_get_error) get_error;
  decltype(&zip_get_name) get_name;
  decltype(&zip_get_num_entries) get_num_entries;
  decltype(&zip_open_from_source) open_from_source;
  decltype(&zip_source_free) source_free;
  decltype(&zip_source_function_create) source_function_create;
  decltype(&zip_source_seek_compute_offset) source_seek_compute_offset;
  decltype(&zip_stat) stat;
};

// Throws InputError, for the file that was to be read, if the library cannot be loaded.
const Libzip& load_libzip(const std::string& file_name);

}  // namespace ebbwork::linalg
