// This is put before every program. The host defines ITEMS, the size of a work-group, which is a
// power of two.

#define KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
// Without inlining, an array that is passed to a function cannot stay in registers.
#define HELPER static inline __attribute__((always_inline, unused))

// One call may be cut into several launches, each with its own offset.
HELPER uint item_id(void) { return (uint)get_global_id(0); }
// In this form, a compiler can tell that it is the same for the whole work-group.
HELPER uint group_id(void) { return (uint)(get_group_id(0) + get_global_offset(0) / ITEMS); }
HELPER uint local_id(void) { return (uint)get_local_id(0); }

// These three must match the structs of the same names in opencl.h and opencl.cpp.
typedef struct {
  uint search;
  uint first_pair;
} Label;

typedef struct {
  uint search;
  uint pair;
  uint place;
  uint index;
  float figures[3];
} Hit;

typedef struct {
  uint count;  // including those that did not fit
  uint capacity;
} Tally;

// Appends a hit to the list, which follows the tally in memory.
HELPER void record(global Tally* tally, Label label, uint pair, uint place, uint index,
                   float3 figures) {
  const uint slot = atomic_inc(&tally->count);
  if (slot >= tally->capacity) return;
  global Hit* const hit = (global Hit*)(tally + 1) + slot;
  hit->search = label.search;
  hit->pair = label.first_pair + pair;
  hit->place = place;
  hit->index = index;
  vstore3(figures, 0, hit->figures);
}
