// The library's static objects are never destroyed, since a program may still call it while it
// exits: from another thread, or from a handler of its own. The linker sends the registrations of
// their destructors here.

// NOLINTNEXTLINE(*-identifier-naming, *-reserved-identifier)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/,
                                   void* /*library*/) {
  return 0;
}
