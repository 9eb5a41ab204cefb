// Facts about the machine, and the settings of this process.
#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "src/platform/files.h"
#include "src/platform/process.h"

namespace ebbwork {

// Such as "Linux 6.1.0 x86_64, glibc 2.36".
std::string describe_system();

// Differs between machines. It is confidential, so store only a short hash of it.
std::string machine_identity();

// Differs between machines, and after each boot.
std::string boot_identity();

std::string cpu_model();
int online_cores();

// The unit of the CPU times in /proc.
Seconds clock_tick();

// The cores that a thread may use, by the system's numbers. The thread 0 is the calling one.
std::vector<int> allowed_cores(ProcessId thread = 0);
int current_core();

// Keeps a thread, and those that it starts, on those cores. With none, it does nothing.
void confine_to(std::span<const int> cores, ProcessId thread = 0);

ProcessId this_process();
ProcessId parent_process();

std::optional<std::string> environment_variable(const char* name);

// Call it only before any thread starts.
void set_environment_variable(const char* name, const std::string& value);

// The cores and the limits on resources that a child of this process would inherit.
Bytes inherited_limits();

// Raises the limit on open files, often 1024, as far as it will go, and returns it.
std::uint64_t allow_many_files();

// Makes large blocks of memory go back to the system when they are freed. Otherwise every thread
// keeps the most that it ever needed. Call it before any thread starts.
void return_freed_memory();

// For a process in which a crash is expected: it leaves no core, and reaches no crash reporter.
void expect_crashes();

// The width of the terminal that the stream leads to; nothing if it leads elsewhere, or to one that
// does not understand the codes for erasing.
std::optional<std::size_t> terminal_columns(std::FILE* stream);

// A stream that goes on leading where standard error does now, even after that is redirected.
// It may be null.
std::FILE* copy_of_standard_error();

}  // namespace ebbwork
