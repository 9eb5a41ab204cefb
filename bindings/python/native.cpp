// The module ebbwork._native, which passes buffers to the C library. ebbwork/_native.pyi describes
// its functions.

#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "bindings/c/ebbwork.h"

namespace {

constexpr const char* kDeviceCapsule = "ebbwork.device";

PyObject* raise_error(int code) {
  if (code == EBBWORK_INTERRUPTED) return nullptr;  // A signal's handler has raised an exception.
  if (code == EBBWORK_NO_MEMORY) return PyErr_NoMemory();
  PyObject* const kind = code == EBBWORK_BAD_ARGUMENT ? PyExc_ValueError : PyExc_RuntimeError;
  return PyErr_Format(kind, "%s", ebbwork_last_error());
}

// Runs the handlers of the signals that have come, and returns whether one has raised. `context`
// points to the state of the calling thread, which has released the GIL.
int check_signals(void* context) {
  PyThreadState*& thread = *static_cast<PyThreadState**>(context);
  PyEval_RestoreThread(thread);
  const int has_raised = PyErr_CheckSignals();
  thread = PyEval_SaveThread();
  return has_raised;
}

// The memory of a contiguous array.
struct BufferView : Py_buffer {
  BufferView() : Py_buffer() {}
  BufferView(const BufferView&) = delete;
  BufferView& operator=(const BufferView&) = delete;
  ~BufferView() { PyBuffer_Release(this); }

  // None leaves it empty. It returns false if it has raised an exception.
  bool open(PyObject* array, int flags) {
    return array == Py_None || PyObject_GetBuffer(array, this, flags) == 0;
  }
};

struct BatchCall {
  const char* operation = nullptr;
  int type = 0;
  Py_ssize_t n = 0;
  Py_ssize_t columns = 0;
  int triangle = 0;
  BufferView a, b, results, vectors, statuses;

  [[nodiscard]] int run(const ebbwork_options* options) const {
    const std::string_view name = operation;
    const Py_ssize_t count = statuses.len;
    auto* const out = static_cast<std::uint8_t*>(statuses.buf);
    if (name == "inverse") return ebbwork_inverse(options, type, count, n, a.buf, results.buf, out);
    if (name == "solve")
      return ebbwork_solve(options, type, count, n, columns, a.buf, b.buf, results.buf, out);
    if (name == "triangular") {
      return ebbwork_solve_triangular(options, type, count, n, columns, triangle, a.buf, b.buf,
                                      results.buf, out);
    }
    const auto function = name == "hermitian" ? ebbwork_hermitian_eigenvalues : ebbwork_eigenvalues;
    return function(options, type, count, n, a.buf, results.buf, vectors.buf, out);
  }

  // The statuses that occur, as a set of bits. It is 0 if all matrices are in order.
  [[nodiscard]] long faults() const {
    long bits = 0;
    for (Py_ssize_t i = 0; i < statuses.len; ++i)
      bits |= 1L << static_cast<const std::uint8_t*>(statuses.buf)[i];
    return bits & ~(1L << EBBWORK_MATRIX_OK);
  }
};

PyObject* run_batch(PyObject* /*module*/, PyObject* arguments) {
  BatchCall call;
  ebbwork_options options = {};
  int is_main_thread = 0;
  std::array<PyObject*, 6> objects = {};
  auto& [a, b, results, vectors, statuses, device] = objects;
  if (PyArg_ParseTuple(arguments, "sinniOOOOOOipp", &call.operation, &call.type, &call.n,
                       &call.columns, &call.triangle, &a, &b, &results, &vectors, &statuses,
                       &device, &options.threads, &options.double_precision,
                       &is_main_thread) == 0 ||
      !call.a.open(a, PyBUF_SIMPLE) || !call.b.open(b, PyBUF_SIMPLE) ||
      !call.results.open(results, PyBUF_WRITABLE) || !call.vectors.open(vectors, PyBUF_WRITABLE) ||
      !call.statuses.open(statuses, PyBUF_WRITABLE)) {
    return nullptr;
  }
  if (device != Py_None) {
    options.device = static_cast<ebbwork_device*>(PyCapsule_GetPointer(device, kDeviceCapsule));
    if (options.device == nullptr) return nullptr;
  }
  // While Python shuts down, it ends any other thread that takes the GIL, by unwinding its stack.
  // That must not happen inside the library or in a destructor.
  PyThreadState* thread = PyEval_SaveThread();
  if (is_main_thread != 0) options.is_interrupted = check_signals;
  options.context = static_cast<void*>(&thread);
  const int code = call.run(&options);
  PyEval_RestoreThread(thread);
  return code == EBBWORK_OK ? PyLong_FromLong(call.faults()) : raise_error(code);
}

PyObject* open_device(PyObject* /*module*/, PyObject* arguments) {
  int number = 0;
  if (PyArg_ParseTuple(arguments, "i", &number) == 0) return nullptr;
  ebbwork_device* device = nullptr;
  if (const int code = ebbwork_device_open(number, &device)) return raise_error(code);
  return PyCapsule_New(device, kDeviceCapsule, [](PyObject* capsule) {
    ebbwork_device_close(
        static_cast<ebbwork_device*>(PyCapsule_GetPointer(capsule, kDeviceCapsule)));
  });
}

PyObject* list_devices(PyObject* /*module*/, PyObject* /*nothing*/) {
  const ebbwork_device_info* infos = nullptr;
  std::size_t count = 0;
  if (const int code = ebbwork_list_devices(&infos, &count)) return raise_error(code);
  PyObject* list = PyList_New(static_cast<Py_ssize_t>(count));
  for (std::size_t i = 0; list != nullptr && i < count; ++i) {
    PyObject* const item = Py_BuildValue("isi", infos[i].number, infos[i].name, infos[i].is_gpu);
    if (item == nullptr || PyList_SetItem(list, static_cast<Py_ssize_t>(i), item) != 0)
      Py_CLEAR(list);
  }
  return list;
}

PyObject* library_version(PyObject* /*module*/, PyObject* /*nothing*/) {
  return PyUnicode_FromString(ebbwork_version());
}

}  // namespace

PyMODINIT_FUNC PyInit__native() {  // NOLINT(*-identifier-naming, *-reserved-identifier)
  static auto functions = std::to_array<PyMethodDef>({
      {"run_batch", run_batch, METH_VARARGS, nullptr},
      {"open_device", open_device, METH_VARARGS, nullptr},
      {"list_devices", list_devices, METH_NOARGS, nullptr},
      {"version", library_version, METH_NOARGS, nullptr},
      {},
  });
  static PyModuleDef module = {PyModuleDef_HEAD_INIT,
                               "_native",
                               nullptr,
                               0,
                               functions.data(),
                               nullptr,
                               nullptr,
                               nullptr,
                               nullptr};
  return PyModuleDef_Init(&module);
}
