// Which device gets an operation, with made-up devices of known speeds.

#include <gtest/gtest.h>

#include "src/arrays/backend.h"
#include "src/arrays/batch.h"

namespace ebbwork::arrays {
namespace {

// Its operations change nothing.
struct MadeUpDevice : Backend {
  struct Block : DeviceMemory {
    const Backend* owner;
    Bytes bytes;

    Block(const Backend* device, ByteView from) : owner(device), bytes(from.begin(), from.end()) {}
    [[nodiscard]] const Backend& backend() const override { return *owner; }
    [[nodiscard]] std::size_t size() const override { return bytes.size(); }
    void read(std::span<std::byte> to, std::size_t offset) const override {
      std::copy_n(&bytes[offset], to.size(), to.begin());
    }
  };

  Seconds copy_time{};
  Seconds work_time{};
  bool broken = false;
  int operations = 0;

  [[nodiscard]] std::size_t room(kernels::Element /*element*/) override { return 1U << 30; }
  [[nodiscard]] bool is_always_used() const override { return false; }
  Seconds time_to_copy(std::size_t bytes) override { return bytes > 0 ? copy_time : Seconds(); }
  Seconds time_for(Problem /*problem*/) override {
    if (broken) throw Error("no kernel passes its check");
    return work_time;
  }
  Memory upload(ByteView bytes) override { return std::make_shared<Block>(this, bytes); }
  Memory run(const Problem& /*problem*/, const kernels::OperatorText* /*user*/,
             const DeviceMemory& a, const DeviceMemory& /*b*/) override {
    ++operations;
    return upload(dynamic_cast<const Block&>(a).bytes);
  }
  std::array<Memory, 3> run_batch(const kernels::LinalgProblem& problem,
                                  const DeviceMemory& matrices,
                                  const DeviceMemory& sides) override {
    return {run(problem, nullptr, matrices, sides), nullptr, upload(Bytes(problem.count))};
  }
  Memory generate(const detail::Filling& filling, const DeviceMemory* /*given*/) override {
    return upload(Bytes(filling.shape.bytes(filling.type)));
  }
  std::shared_ptr<Backend> another_queue() override { return std::make_shared<MadeUpDevice>(); }
};

class Placement : public testing::Test {
protected:
  bool sorts_on_device() {
    const int before = device->operations;
    values.sort();
    return device->operations > before;
  }

  std::shared_ptr<MadeUpDevice> device = std::make_shared<MadeUpDevice>();
  BackendScope scope{device};
  Array<int> values = Array<int>(std::size_t{1} << 21);
};

TEST_F(Placement, the_faster_side_gets_the_work) {
  device->work_time = Seconds(100);
  EXPECT_FALSE(sorts_on_device());
  device->work_time = Seconds();
  EXPECT_TRUE(sorts_on_device());
}

TEST_F(Placement, a_batch_goes_to_the_faster_side_too) {
  const Batch<double> a(20000, 8, 8);
  device->work_time = Seconds(100);
  inverse(a);
  EXPECT_EQ(device->operations, 0);
  device->work_time = Seconds();
  inverse(a);
  EXPECT_EQ(device->operations, 1);
}

TEST_F(Placement, slow_copies_keep_the_work_where_the_data_is) {
  ASSERT_TRUE(sorts_on_device());
  device->copy_time = Seconds(1000);
  device->work_time = Seconds(100);
  EXPECT_TRUE(sorts_on_device());
  values[0] = 1;
  device->work_time = Seconds();
  EXPECT_FALSE(sorts_on_device());
}

TEST_F(Placement, a_device_that_fails_its_checks_is_left_for_good) {
  device->broken = true;
  values[0] = 1;
  EXPECT_FALSE(sorts_on_device());
  EXPECT_EQ(values.read().back(), 1);
  device->broken = false;
  EXPECT_FALSE(sorts_on_device());
}

TEST_F(Placement, scopes_may_end_in_any_order) {
  const auto other = std::make_shared<MadeUpDevice>();
  auto inner = std::make_unique<BackendScope>(nullptr);
  EXPECT_EQ(BackendScope::current(), nullptr);
  inner = std::make_unique<BackendScope>(other);
  EXPECT_EQ(BackendScope::current(), other);
  inner.reset();
  EXPECT_EQ(BackendScope::current(), device);
}

}  // namespace
}  // namespace ebbwork::arrays
