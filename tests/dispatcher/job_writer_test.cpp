#include "dispatcher/job_writer.h"

#include <gtest/gtest.h>

#include "src/base/error.h"
#include "tests/support/counting_app.h"
#include "tests/support/local_job.h"

namespace ebbwork::dispatcher {
namespace {

// A job that was checkpointed after "abc", and went on to write "de" before it was cut off.
class InterruptedJob : public testing::Test {
protected:
  InterruptedJob() {
    JobWriter writer(files.spec());
    test::advance(writer, *runner, 3);
    checkpoint = writer.checkpoint();
    test::advance(writer, *runner, 5);
  }

  // Finishes the job, and returns what it said of the checkpoint.
  std::string resume() {
    JobWriter writer(files.spec(checkpoint));
    test::advance(writer, *runner, 6);
    const std::vector<std::string> notices = writer.take_notices();
    return notices.empty() ? "" : notices.front();
  }

  void expect_fresh_start(std::string_view reason, std::string_view output = "[abcdef]6") {
    const std::string notice = resume();
    EXPECT_TRUE(notice.starts_with("starting from the beginning") && notice.ends_with(reason))
        << notice;
    EXPECT_EQ(files.output(), output);
  }

  test::TaskFiles files{test::counting_app(), "abcdef"};
  planner::Planner planner{{}};
  std::unique_ptr<sdk::SliceRunner> runner = test::counting_app().runner(planner);
  Bytes checkpoint;
};

TEST_F(InterruptedJob, resumes_and_drops_what_was_written_after_the_checkpoint) {
  EXPECT_EQ(resume(), "resuming from the checkpoint at 50.0%");
  EXPECT_EQ(files.output(), "[abcdef]6");
}

TEST_F(InterruptedJob, has_a_checkpoint_in_format_2) {
  using namespace std::literals;
  const std::string_view bytes = text_of(checkpoint);
  EXPECT_EQ(bytes.substr(0, 23), "ebbwork checkpoint\n\2\0\0\0"sv);
  const Checkpoint fields = unpack_checkpoint(checkpoint);
  EXPECT_EQ(fields.input_hash, hash_of(bytes_of("\10\0\0\0\0\0\0\0counting"
                                                "\6\0\0\0\0\0\0\0abcdef"sv)));
  EXPECT_EQ(bytes.substr(31, 24), "\3\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\4\0\0\0\0\0\0\0"sv);
  EXPECT_EQ(fields.outputs.at(0).hash, hash_of(bytes_of("[abc")));
}

TEST_F(InterruptedJob, resumes_from_format_1_and_goes_on_in_format_2) {
  Checkpoint old = unpack_checkpoint(checkpoint);
  old.input_hash = Hash().add(encode(std::string("counting"), std::string("abcdef"))).value();
  old.outputs.at(0).hash = Hash().add(bytes_of("[abc")).value();
  checkpoint = copy_of(bytes_of("ebbwork checkpoint\n"));
  append(checkpoint, encode(std::uint32_t{1}, old));
  append(checkpoint, encode(Hash().add(checkpoint).value()));
  {
    JobWriter writer(files.spec(checkpoint));
    ASSERT_EQ(writer.next_step(), 3);
    test::advance(writer, *runner, 4);
    checkpoint = writer.checkpoint();
  }
  EXPECT_EQ(resume(), "resuming from the checkpoint at 66.7%");
  EXPECT_EQ(files.output(), "[abcdef]6");
}

TEST_F(InterruptedJob, starts_again_if_the_input_has_changed) {
  write_atomically(files.input_path(), bytes_of("uvwxyz"));
  expect_fresh_start("it belongs to another input", "[uvwxyz]6");
}

TEST_F(InterruptedJob, starts_again_if_the_output_is_lost) {
  write_atomically(files.output_path(), bytes_of("[a"));
  expect_fresh_start("the unfinished out has been changed or lost");
}

TEST_F(InterruptedJob, starts_again_from_a_checkpoint_of_a_newer_format) {
  checkpoint[19] = std::byte{3};
  expect_fresh_start("it has format 3, and this version reads up to format 2");
}

TEST_F(InterruptedJob, notices_any_damaged_or_missing_byte_of_its_checkpoint) {
  for (std::size_t i = 0; i < checkpoint.size(); ++i) {
    Bytes damaged = checkpoint;
    damaged[i] ^= std::byte{0x10};
    EXPECT_THROW(unpack_checkpoint(damaged), Error) << i;
    EXPECT_THROW(unpack_checkpoint(ByteView(checkpoint).first(i)), Error) << i;
  }
}

TEST(JobWriter, a_job_without_steps_is_finished_at_once) {
  EXPECT_EQ(test::run_job(test::counting_app(), ""), "[]0");
}

}  // namespace
}  // namespace ebbwork::dispatcher
