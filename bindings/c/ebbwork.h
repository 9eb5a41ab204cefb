/* The C interface of ebbwork: devices, arrays, and linear algebra on batches of small matrices.
 * Build with `pkg-config --cflags --libs ebbwork`. docs/bindings.md has examples.
 *
 * Any thread may call any function. Later versions of libebbwork.so.1 only add to this file. */
#ifndef EBBWORK_H
#define EBBWORK_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". */
const char* ebbwork_version(void);

/* Errors
 *
 * A function that returns an int returns one of these codes. */

enum {
  EBBWORK_OK = 0,
  EBBWORK_BAD_ARGUMENT = 1,
  EBBWORK_NO_MEMORY = 2,
  EBBWORK_INTERRUPTED = 3,
  EBBWORK_FAILED = 4 /* for any other cause, such as a fault of the device */
};

/* The message of the calling thread's last error. It is valid until that thread's next error. */
const char* ebbwork_last_error(void);

/* Types of number. A complex number is its real part, followed by its imaginary part. */

enum {
  EBBWORK_INT32 = 0,
  EBBWORK_INT64 = 1,
  EBBWORK_FLOAT32 = 2,
  EBBWORK_FLOAT64 = 3,
  EBBWORK_COMPLEX64 = 4,
  EBBWORK_COMPLEX128 = 5
};

/* Devices
 *
 * These are OpenCL devices. Wherever a device is asked for, NULL means the CPU. A process cannot
 * use devices if it was forked from one that had listed or opened any. */

typedef struct ebbwork_device ebbwork_device;

typedef struct ebbwork_device_info {
  int number; /* as in `ebbwork devices` */
  int is_gpu; /* 0 for an OpenCL runtime on the CPU */
  const char* name;
} ebbwork_device_info;

/* Lists the devices that can be used. GPUs come first, starting with the one that has the most
 * memory. The list is valid until the process ends. */
int ebbwork_list_devices(const ebbwork_device_info** list, size_t* count);

int ebbwork_device_open(int number, ebbwork_device** device);

/* Arrays on the device stay valid. */
void ebbwork_device_close(ebbwork_device* device);

/* How often data has been copied to the device or from it. */
uint64_t ebbwork_device_copies(ebbwork_device* device);

/* Arrays
 *
 * An array holds integers or real numbers on one device, and never changes. The result of an
 * operation is a new array on the same device, which the caller must free. */

typedef struct ebbwork_array ebbwork_array;

/* Copies `size` values. */
int ebbwork_array_create(ebbwork_device* device, int type, size_t size, const void* values,
                         ebbwork_array** array);
void ebbwork_array_free(ebbwork_array* array);

/* Copies out `count` values, starting with that at the index `first`. */
int ebbwork_array_read(const ebbwork_array* array, size_t first, size_t count, void* values);

/* An operator is an expression in two elements, such as "max(a, b)". docs/bindings.md defines it.
 *
 * `before` says whether a comes before b, and must be a consistent order. Equal elements keep their
 * order, and NaNs go last. NULL means ascending order, with -0 before 0. */
int ebbwork_array_sort(const ebbwork_array* array, const char* before, ebbwork_array** sorted);

/* Each result combines all the elements up to its own. NULL means "a + b". */
int ebbwork_array_scan(const ebbwork_array* array, const char* combine, ebbwork_array** results);

/* Combines all the elements into one value of the array's type. Unless `first` is NULL, that value
 * goes before the elements. Without it, only the sum of an empty array is defined. */
int ebbwork_array_reduce(const ebbwork_array* array, const char* combine, const void* first,
                         void* result);

/* Takes `a` as a matrix of `rows` by `inner` and `b` as one of `inner` by `columns`, both stored
 * row by row. They must have the same type and device. */
int ebbwork_array_multiply(const ebbwork_array* a, const ebbwork_array* b, size_t rows,
                           size_t inner, size_t columns, ebbwork_array** product);

/* Batches
 *
 * A batch is `count` matrices of n by n real or complex numbers in the caller's memory. They follow
 * one another, and each is stored row by row. No output may overlap an input. docs/linalg.md
 * defines the results.
 *
 * Each matrix gets one of the following statuses, and its results are NaN unless that is
 * EBBWORK_MATRIX_OK. The function returns EBBWORK_OK whatever the statuses are. */

enum {
  EBBWORK_MATRIX_OK = 0,
  EBBWORK_MATRIX_SINGULAR = 1,
  EBBWORK_MATRIX_NOT_FINITE = 2,
  EBBWORK_MATRIX_NOT_CONVERGED = 3
};

/* Zeros are the defaults, and so is NULL in place of the whole. */
typedef struct ebbwork_options {
  ebbwork_device* device;

  /* The most threads to use on the CPU. The default is the environment's OMP_NUM_THREADS, or else
   * one for each core. No thread outlives the call. */
  int threads;

  /* Unless it is 0, the CPU computes 32-bit floats in double precision, as a device always does. */
  int double_precision;

  /* The calling thread calls this with `context` about 20 times a second. Unless it returns 0, the
   * work ends with EBBWORK_INTERRUPTED. */
  int (*is_interrupted)(void* context);
  void* context;

  size_t reserved[4]; /* for later versions; leave them 0 */
} ebbwork_options;

/* Solves a x = b. For each matrix, b and x have n rows and that many `columns`. */
int ebbwork_solve(const ebbwork_options* options, int type, size_t count, size_t n, size_t columns,
                  const void* a, const void* b, void* x, uint8_t* statuses);

/* Flags for `triangle`. Without any, it is the lower one. The rest of a matrix is not read. */
enum { EBBWORK_UPPER = 1, EBBWORK_UNIT_DIAGONAL = 2, EBBWORK_BY_COLUMNS = 4 };

int ebbwork_solve_triangular(const ebbwork_options* options, int type, size_t count, size_t n,
                             size_t columns, int triangle, const void* a, const void* b, void* x,
                             uint8_t* statuses);

int ebbwork_inverse(const ebbwork_options* options, int type, size_t count, size_t n, const void* a,
                    void* inverses, uint8_t* statuses);

/* Each matrix gets n complex eigenvalues. Unless `vectors` is NULL, it also gets a complex matrix
 * with an eigenvector in each column. */
int ebbwork_eigenvalues(const ebbwork_options* options, int type, size_t count, size_t n,
                        const void* a, void* values, void* vectors, uint8_t* statuses);

/* Uses the lower triangles. The eigenvalues are real, and the vectors have the matrices' type. */
int ebbwork_hermitian_eigenvalues(const ebbwork_options* options, int type, size_t count, size_t n,
                                  const void* a, void* values, void* vectors, uint8_t* statuses);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming) */

#endif
