// Linked into sanitized programs. Open MPI and the libraries under it leak; nothing else is excused.

/// The C library keeps no frame pointers, so a trace ends in its vasprintf, which only Open MPI calls.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libmpi.so\nleak:libopen-\nleak:mca_\nleak:libpmix\nleak:libevent\nleak:libhwloc\nleak:"
         "vasprintf\n";
}

extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }

/// Open MPI's plug-ins stay loaded, so that traces can name them.
extern "C" int dlclose(void* /*library*/) { return 0; }
