#include "dispatcher/slicer.h"

#include <gtest/gtest.h>

#include "dispatcher/gpu/spot_check_schedule.h"
#include "dispatcher/scheduler.h"
#include "tests/support/counting_app.h"

namespace ebbwork::dispatcher {
namespace {

constexpr DeviceId kGpu = 0;

class SlicerTest : public testing::Test {
protected:
  SlicerTest() { slicer.note_pass(kGpu); }

  Slicer::Ticket cut(DeviceId device) { return slicer.cut(device, kSliceTime, time); }

  // A GPU is a hundred times as fast as a core.
  void deliver(const Slicer::Ticket& ticket) {
    const Seconds per_step = kSliceTime / (ticket.device == kCpu ? 2 : 200);
    slicer.deliver({ticket, {}}, per_step * (ticket.end - ticket.first), time);
  }

  Slicer::Ticket run(DeviceId device) {
    const Slicer::Ticket ticket = cut(device);
    deliver(ticket);
    return ticket;
  }

  void warm_up() {
    for (int i = 0; i < 30; ++i) run(i % 2 == 0 ? kCpu : kGpu);
    slicer.mark_verified(kGpu, time);
    slicer.take_commits();
  }

  Instant time;
  Slicer slicer{test::counting_app().open({{"input", Bytes(100000, std::byte{'a'})}}, {}), 0};
};

TEST_F(SlicerTest, large_outputs_bound_the_slices_and_their_lead) {
  static constexpr std::uint64_t kStepBytes = 100'000;
  struct Bulky : sdk::Job {
    SharedMemory memory;
    [[nodiscard]] const SharedMemory& data() const override { return memory; }
    [[nodiscard]] sdk::Step steps() const override { return 1'000'000; }
    [[nodiscard]] sdk::Footprint footprint() const override { return {0, 0, kStepBytes}; }
    sdk::AfterCommit commit(ByteView /*output*/, sdk::Outputs& /*outputs*/) override {
      return sdk::AfterCommit::kContinue;
    }
  };
  slicer = Slicer(std::make_shared<Bulky>(), 0);
  sdk::Step longest = 0;
  sdk::Step end = 0;
  while (slicer.has_fresh_steps(256)) {
    const Slicer::Ticket ticket = run(kGpu);
    longest = std::max(longest, ticket.end - ticket.first);
    end = ticket.end;
  }
  EXPECT_EQ(longest, (16U << 20) / kStepBytes);
  EXPECT_GE(end * kStepBytes, 64U << 20);
  EXPECT_LT(end * kStepBytes, 80U << 20);
}

TEST_F(SlicerTest, each_device_gets_slices_of_its_own_size) {
  warm_up();
  const Slicer::Ticket small = cut(kCpu);
  const Slicer::Ticket large = cut(kGpu);
  EXPECT_NEAR(static_cast<double>(small.end - small.first), 2, 1);
  EXPECT_NEAR(static_cast<double>(large.end - large.first), 200, 1);
}

TEST_F(SlicerTest, slices_grow_until_they_fill_a_gpu_on_which_one_step_takes_as_long_as_a_hundred) {
  double steps = 0;
  for (int i = 0; i < 30; ++i) {
    const Slicer::Ticket ticket = cut(kGpu);
    steps = static_cast<double>(ticket.end - ticket.first);
    slicer.deliver({ticket, {}}, kSliceTime * std::max(steps / 100, 1.0), time,
                   std::min(steps / 100, 1.0));
  }
  EXPECT_NEAR(steps, 100, 10);
}

TEST_F(SlicerTest, a_job_that_never_fills_a_gpu_gets_slices_of_at_most_four_times_the_length) {
  Seconds took{};
  for (int i = 0; i < 30; ++i) {
    const Slicer::Ticket ticket = cut(kGpu);
    took = kSliceTime / 10 * (ticket.end - ticket.first);
    slicer.deliver({ticket, {}}, took, time, 0.01);
  }
  EXPECT_LE(took, 4.01 * kSliceTime);
}

TEST_F(SlicerTest, a_check_verifies_only_what_that_gpu_had_delivered_before_it) {
  const Slicer::Ticket early = run(kGpu);
  const Instant checked = time;
  time += Seconds(0.1);
  run(kGpu);
  slicer.mark_verified(kGpu + 1, time);
  EXPECT_FALSE(slicer.can_commit());
  slicer.mark_verified(kGpu, checked);
  EXPECT_EQ(slicer.take_commits().back().ticket.end, early.end);
  EXPECT_TRUE(slicer.has_unverified(kGpu));
}

TEST_F(SlicerTest,
       a_wrong_gpu_loses_its_verified_slices_and_a_new_process_needs_a_check_on_this_job) {
  run(kGpu);
  slicer.mark_verified(kGpu, time);
  slicer.drop_unverified(kGpu);
  EXPECT_TRUE(slicer.can_commit());
  slicer.drop_all(kGpu);
  EXPECT_EQ(run(kGpu).first, 0);
  slicer.mark_verified(kGpu, time);
  EXPECT_FALSE(slicer.can_commit());
}

TEST_F(SlicerTest, a_gpu_that_was_wrong_needs_four_passes_for_a_slice) {
  run(kGpu);
  SpotCheckSchedule checks(true);
  int passes = 0;
  for (; !slicer.can_commit(); ++passes) {
    time += Seconds(1);
    ASSERT_TRUE(checks.is_due(slicer, kGpu, 100, time));
    checks.begin(time);
    EXPECT_FALSE(checks.is_due(slicer, kGpu, 100, time));
    slicer.mark_verified(kGpu, checks.pass(time));
  }
  EXPECT_EQ(passes, 4);
}

TEST_F(SlicerTest, what_a_lost_gpu_held_is_cut_again_and_its_late_output_is_dropped) {
  warm_up();
  const Slicer::Ticket unverified = run(kGpu);
  const Slicer::Ticket out = cut(kGpu);
  const Slicer::Ticket behind = run(kCpu);
  slicer.drop_unverified(kGpu);
  deliver(out);
  EXPECT_FALSE(slicer.has_unverified(kGpu));

  sdk::Step next = unverified.first;
  while (next < behind.end) {
    ASSERT_TRUE(slicer.has_fresh_steps(1)) << "a gap is filled, however much waits behind it";
    run(kCpu);
    for (const Slicer::Finished& slice : slicer.take_commits()) {
      EXPECT_EQ(slice.ticket.device, kCpu);
      ASSERT_EQ(slice.ticket.first, std::exchange(next, slice.ticket.end));
    }
  }
}

TEST_F(SlicerTest, a_slice_that_holds_up_the_commits_is_overtaken_once) {
  const Slicer::Ticket stuck = cut(kGpu);
  EXPECT_FALSE(slicer.can_overtake(kCpu, time));
  time += Seconds(1);
  EXPECT_FALSE(slicer.can_overtake(kGpu, time));
  ASSERT_TRUE(slicer.can_overtake(kCpu, time));
  const Slicer::Ticket again = cut(kCpu);
  EXPECT_EQ(again.first, stuck.first);
  EXPECT_FALSE(slicer.can_overtake(kGpu, time + Seconds(100)));
  deliver(stuck);
  EXPECT_FALSE(slicer.can_commit());
  deliver(again);
  EXPECT_TRUE(slicer.can_commit());
}

TEST_F(SlicerTest, steps_from_a_refuted_slice_on_run_again) {
  const Slicer::Ticket sound = run(kCpu);
  run(kGpu);
  run(kCpu);
  slicer.mark_verified(kGpu, time);
  EXPECT_EQ(slicer.take_commits().size(), 3);
  slicer.note_committed(sound.end);
  EXPECT_EQ(run(kCpu).first, sound.end);
  EXPECT_TRUE(slicer.can_commit());
}

}  // namespace
}  // namespace ebbwork::dispatcher
