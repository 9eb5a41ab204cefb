#include <algorithm>
#include <vector>

#include "../openblas.h"
#include "peers.h"

namespace ebbwork::test {

void run_lapack(const PeerJob& job, bool other_way) {
  using Number = std::complex<double>;
  const int n = job.n;
  const int one = 1;
  const int room = 2 * n * n + 200 * n;
  const std::size_t letters = 1;
  const char* const vectors =
      job.task == Task::kHermitianVectors || job.task == Task::kGeneralVectors ? "V" : "N";
  std::vector<Number> copy(n * n);
  std::vector<Number> values(n);
  std::vector<Number> work(room);
  std::vector<double> reals(room);
  std::vector<int> integers(room);
  auto* const real_values = reinterpret_cast<double*>(values.data());
  int info = 0;

  for (std::size_t m = 0; m < job.matrices.size() / copy.size(); ++m) {
    Number* const result = &job.results[m * copy.size()];
    const bool in_place =
        job.task == Task::kHermitianVectors || (job.task == Task::kInverse && !other_way);
    Number* const a = in_place ? result : copy.data();
    std::copy_n(&job.matrices[m * copy.size()], copy.size(), a);
    if (job.task == Task::kInverse && in_place) {
      call_openblas("zgetrf_", &n, &n, a, &n, integers.data(), &info);
      call_openblas("zgetri_", &n, a, &n, integers.data(), work.data(), &room, &info);
    } else if (job.task == Task::kInverse) {
      std::fill_n(result, copy.size(), 0);
      for (int i = 0; i < n; ++i) result[i * n + i] = 1;
      call_openblas("zgesv_", &n, &n, a, &n, integers.data(), result, &n, &info);
    } else if (job.task == Task::kSolve) {
      Number* const x = std::copy_n(&job.sides[m * n], n, &job.results[m * n]) - n;
      call_openblas("zgesv_", &n, &one, a, &n, integers.data(), x, &n, &info);
    } else if (job.task >= Task::kGeneralValues) {
      call_openblas("zgeev_", "N", vectors, &n, a, &n, values.data(), result, &n, result, &n,
                    work.data(), &room, reals.data(), &info, letters, letters);
    } else if (other_way) {
      call_openblas("zheevd_", vectors, "L", &n, a, &n, real_values, work.data(), &room,
                    reals.data(), &room, integers.data(), &room, &info, letters, letters);
    } else {
      call_openblas("zheev_", vectors, "L", &n, a, &n, real_values, work.data(), &room,
                    reals.data(), &info, letters, letters);
    }
    if (info != 0) throw Error(fmt::format("LAPACK fails on matrix {}: info is {}", m, info));
  }
}

}  // namespace ebbwork::test
