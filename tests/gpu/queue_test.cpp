#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "kernels/common/opencl.h"
#include "tests/support/scratch.h"

namespace ebbwork::opencl {
namespace {

constexpr std::size_t kItems = 64;
constexpr std::string_view kSource = R"(
  KERNEL churn(global uint* out, uint rounds) {
    uint value = 0;
    for (uint i = 0; i < rounds; ++i) value = value * value + i;
    out[item_id()] = value == 12345 ? 0 : group_id() * ITEMS + local_id();
  }
  KERNEL find(global Tally* hits, Label label) {
    record(hits, label, 0, item_id(), 0, (float3)(0));
  })";

class QueueTest : public testing::Test {
protected:
  Kernel kernel(const char* name) {
    return {kernels::program_for(queue, kItems, {kSource}), name, kItems};
  }

  test::Scratch state;
  Context context{discover().devices.at(0), state / ""};
  Queue queue{context, Queue::Guards::kOn};
};

TEST_F(QueueTest, long_work_is_cut_into_launches_that_cover_it_all) {
  constexpr std::size_t kGroups = 4096;
  std::vector<std::uint32_t> values(kGroups * kItems);
  const Buffer out = queue.allocate(values.size() * sizeof(std::uint32_t));
  // On a CPU runtime, one launch can lose its core for longer than all the others take. Work that
  // is not cut fails every attempt.
  Timings timings;
  for (int attempt = 0; attempt < 5; ++attempt) {
    Kernel churn = kernel("churn");
    queue.launch(churn, kGroups, out, 2000);
    timings = queue.take_timings();
    if (timings.longest_launch < timings.kernels.at("churn") / 2) break;
  }
  EXPECT_LT(timings.longest_launch, timings.kernels.at("churn") / 2);

  queue.read(out, std::as_writable_bytes(std::span(values)));
  std::vector<std::uint32_t> expected(values.size());
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(values, expected);
  EXPECT_NO_THROW(queue.verify_guards());
}

TEST_F(QueueTest, launches_with_nothing_to_do_do_not_make_those_of_a_costly_kernel_long) {
  Kernel sizes(kernels::program_for(
                   queue, kItems,
                   {"KERNEL sizes(global uint* most) { atomic_max(most, get_num_groups(0)); }"}),
               "sizes", kItems);
  const auto largest_launch = [&] {
    std::uint32_t most = 0;
    const Buffer out = queue.upload(std::as_bytes(std::span(&most, 1)));
    for (int call = 0; call < 20; ++call)
      queue.launch(sizes, 16 * context.gpu().compute_units, out);
    queue.read(out, std::as_writable_bytes(std::span(&most, 1)));
    return most;
  };
  sizes.set_operations_per_group(std::size_t{1} << 30);
  EXPECT_LE(largest_launch(), context.gpu().compute_units);
  sizes.set_operations_per_group(1);
  EXPECT_GT(largest_launch(), context.gpu().compute_units);
}

TEST_F(QueueTest, a_write_past_the_end_shows_in_the_guard) {
  Kernel churn = kernel("churn");
  queue.launch(churn, 1, queue.allocate((kItems - 1) * sizeof(std::uint32_t)), 0);
  EXPECT_THROW(queue.verify_guards(), Error);
}

TEST_F(QueueTest, hits_that_do_not_fit_are_searched_for_again) {
  Kernel find = kernel("find");
  kernels::Hits hits(queue);
  std::vector<kernels::Hit> found =
      hits.gather([&] { queue.launch(find, 100, hits.buffer(), kernels::Label()); });
  ASSERT_EQ(found.size(), 100 * kItems);
  std::ranges::sort(found, {}, &kernels::Hit::place);
  for (std::size_t i = 0; i < found.size(); ++i) ASSERT_EQ(found[i].place, i);
}

TEST_F(QueueTest, a_program_is_cached_and_compiled_again_if_that_is_damaged) {
  kernel("churn");
  const fs::path file = fs::directory_iterator(context.cache())->path();
  const auto rewritten_by_a_new_context = [&] {
    const auto long_ago = fs::last_write_time(file) - std::chrono::hours(1);
    fs::last_write_time(file, long_ago);
    Context other(discover().devices.at(0), state / "");
    Queue its_queue(other);
    const Kernel built(kernels::program_for(its_queue, kItems, {kSource}), "churn", kItems);
    return fs::last_write_time(file) != long_ago;
  };
  EXPECT_FALSE(rewritten_by_a_new_context());
  Bytes bytes = read_file(file);
  bytes[bytes.size() / 2] ^= std::byte{1};
  write_atomically(file, bytes);
  EXPECT_TRUE(rewritten_by_a_new_context());
}

TEST(QueueCache, outlasts_an_upgrade_of_boinc_but_not_a_time_of_being_open_to_others) {
  using enum fs::perms;
  const test::Scratch state;
  const auto keeps_its_files_with = [&state](fs::perms added) {
    const CacheFolder before(state / "");
    write_atomically(before.path() / "a.bin", bytes_of("code"));
    fs::permissions(before.path(), added, fs::perm_options::add);
    const CacheFolder after(state / "");
    EXPECT_EQ(fs::status(after.path()).permissions() & (owner_exec | group_exec), owner_exec);
    return fs::exists(after.path() / "a.bin");
  };
  EXPECT_TRUE(keeps_its_files_with(group_read | group_write | others_read));
  EXPECT_FALSE(keeps_its_files_with(group_exec)) << "others could have planted code there";
}

TEST_F(QueueTest, a_compiler_error_names_its_cause) {
  try {
    kernels::program_for(queue, kItems, {"KERNEL f(void) { nonsense(); }"}, "-Werror");
    FAIL();
  } catch (const CompileError& error) {
    EXPECT_NE(std::string_view(error.what()).find("nonsense"), std::string::npos) << error.what();
  }
}

}  // namespace
}  // namespace ebbwork::opencl
