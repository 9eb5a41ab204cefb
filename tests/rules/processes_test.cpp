#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <thread>

#include "rules/heavy_programs.h"
#include "rules/sensors/process_table.h"
#include "src/platform/process.h"
#include "tests/support/made_up.h"

namespace ebbwork::rules {
namespace {

using Process = test::MadeUpRoot::Process;

class ProcessesTest : public testing::Test {
protected:
  // At the next evaluation.
  double running(const std::string& pattern) {
    time += Seconds(0.25);
    table.refresh(time);
    return table.running(pattern);
  }

  // The time until a program is seen.
  double seconds_until(const std::string& pattern) {
    const Instant start = time;
    while (running(pattern) != 1 && time < start + Seconds(60)) continue;
    return (time - start).count();
  }

  test::MadeUpRoot root;
  ProcessTable table{root / "proc"};
  Instant time;
};

TEST_F(ProcessesTest, a_program_is_known_by_the_names_that_people_use) {
  struct Case {
    Process process;
    std::vector<std::string> matching;
    std::vector<std::string> others;
  };
  const std::vector<Case> cases = {
      {{"Blender", "/opt/blender/Blender|scene.blend"},
       {"blender", "BLEND*", "/opt/*"},
       {"blend", "scene.blend", "opt"}},
      {{"a-very-long-pro", "./a-very-long-program"},
       {"a-very-long-program", "a-very-long-pro", "*gram"},
       {"a-very-long-project"}},
      {{"a-very-long-pro", "worker: idle"}, {"a-very-long-program"}, {"a-very-long"}},
      {{"MainThrd", R"(C:\Program Files\My Game\Game.exe|-dx11)"},
       {"game", "game.exe", "c:\\program files\\*", "*/My Game/*"},
       {"dx11"}},
      {{"wine64", R"(Z:\games\Doom.EXE -config C:\x)"}, {"doom"}, {"x"}},
      {{"python3", "/usr/bin/python3.11|-W|ignore|-u|/home/a/render.py|job"},
       {"render", "render.py", "python3"},
       {"ignore", "job"}},
      {{"launch-the-big-", "/bin/odd-shell|./launch-the-big-game"}, {"launch-the-big-game"}, {}},
      {{"java", "java|-cp|lib|-jar|Minecraft.jar"}, {"minecraft"}, {"lib"}},
      {{"java", "java|-Xss1M|-cp|" + std::string(12000, 'x') +
                    "|-p|a|--add-opens|b|net.minecraft.client.main.Main"},
       {"*minecraft*"},
       {"a", "b"}},
      {{"chess", "/srv/games/chess/chess"},
       {"/srv/games/", "games/", "/srv/*/chess/"},
       {"/srv/game/", "/srv/games/chess/chess/"}},
      {{"bash", "-bash|-lc|xyz"}, {"bash"}, {"xyz"}},
      {{"reaper", "/s/reaper|SteamLaunch|AppId=1"}, {"SteamLaunch"}, {"appid*"}},
      {{"it's", "/home/a/games/it's"}, {"It’s", "~/games/*", "games/*"}, {"/games/*"}},
      {{"my game-2", "my game-2"}, {"My\u00a0Game–2"}, {}},
      {{"vim", "vim|xyz"}, {"vim"}, {"xyz"}},
      {{"chrome", "/opt/chrome --dir=/a/b"}, {"chrome"}, {"b"}},
      {{"a) S (b [1]", ""}, {"a) S (b [1]"}, {"a"}},
      {{.comm = "ended", .state = 'Z'}, {}, {"ended"}},
      {{.comm = "kswapd0", .flags = 0x00200040}, {}, {"kswapd0"}},
      {{.comm = "thread", .exit_signal = -1}, {}, {"thread"}},
  };
  for (int pid = 3; const auto& [process, matching, others] : cases) {
    root.run(pid, process);
    for (const std::string& name : matching) EXPECT_EQ(running(name), 1) << name;
    for (const std::string& name : others) EXPECT_EQ(running(name), 0) << name;
    root.end(pid++);
  }
}

TEST_F(ProcessesTest, among_500_a_start_an_exec_and_an_end_are_all_seen_in_time) {
  for (int pid = 100; pid < 600; ++pid)
    root.run(pid, {pid % 50 == 0 ? "bash" : "daemon", pid % 50 == 0 ? "bash" : "daemon"});
  for (int i = 0; i < 100; ++i) ASSERT_EQ(running("game"), 0);
  for (const int pid : {601, 5000}) {
    root.run(pid, {"game"});
    EXPECT_EQ(running("game"), 1);
    root.end(pid);
    EXPECT_EQ(running("game"), 0);
  }
  root.run(5001, {"launcher"});
  EXPECT_EQ(running("young"), 0);
  root.run(5001, {"young"});
  EXPECT_EQ(running("young"), 1);
  root.run(550, {"from-shell"});
  EXPECT_LE(seconds_until("from-shell"), 0.5);
  root.run(551, {"from-old"});
  EXPECT_LE(seconds_until("from-old"), 11);
}

TEST_F(ProcessesTest, pids_may_wrap_round_or_go_unreported) {
  root.run(30000, {"high"});
  EXPECT_EQ(running("high"), 1);
  root.run(300, {"wrapped"});
  root.put("proc", {{"loadavg", "0 0 0 1/9 300"}});
  for (int i = 0; i < 3; ++i) EXPECT_EQ(running("wrapped"), 1);
  for (const int pid : {40, 41}) {
    root.run(pid, {fmt::format("unreported{}", pid)});
    root.put("proc", {{"loadavg", "0 0 0 1/9 300"}});
    EXPECT_LE(seconds_until(fmt::format("unreported{}", pid)), pid == 40 ? 10 : 0.25);
  }
}

TEST_F(ProcessesTest, where_other_users_processes_are_hidden_an_absent_program_is_unknown) {
  root.end(1);
  root.end(2);
  root.run(50, {"mine"});
  EXPECT_EQ(running("mine"), 1);
  EXPECT_FALSE(known(running("theirs")));
}

TEST_F(ProcessesTest, in_a_pid_namespace_an_absent_program_is_unknown) {
  root.run(1, {"bwrap"});
  root.run(2, {"boinc"});
  EXPECT_EQ(running("boinc"), 1);
  EXPECT_FALSE(known(running("game")));
}

TEST_F(ProcessesTest, background_time_counts_all_that_the_client_starts_and_each_tick_once) {
  const auto ticks = [this] {
    table.refresh(time += Seconds(1));
    return std::round(table.background_cpu_time() / clock_tick());
  };
  root.run(10, {.comm = "boincmgr"});
  root.run(11, {.comm = "firefox", .cpu_ticks = 5000, .parent = 10});
  root.run(12, {.comm = "boinc", .parent = 10});
  root.run(13, {.comm = "wrapper", .parent = 12});
  ASSERT_EQ(ticks(), 0);
  root.run(14, {.comm = "science", .cpu_ticks = 100, .parent = 13});
  EXPECT_EQ(ticks(), 100);
  root.run(15, {.comm = "science", .cpu_ticks = 100, .exit_signal = -1, .parent = 13});
  EXPECT_EQ(ticks(), 100) << "a thread shows the time of its whole process";

  // It ends after 20 more ticks, and another child uses 7 between two looks.
  root.end(14);
  root.run(13, {.comm = "wrapper", .parent = 12, .reaped_ticks = 127});
  EXPECT_EQ(ticks(), 127);
  root.end(13);
  EXPECT_EQ(ticks(), 127) << "nobody has waited for it";
}

TEST(Processes, the_real_kernel_lays_its_files_out_as_the_made_up_ones) {
  const auto stat_of = [](pid_t pid) { return read_stat("/proc", pid).value_or(ProcessStat()); };
  while (thread_cpu_time() < Seconds(0.1)) continue;
  EXPECT_EQ(stat_of(getpid()).comm, "unit-tests");
  EXPECT_GE(stat_of(getpid()).cpu_time, Seconds(0.05));
  EXPECT_FALSE(stat_of(getpid()).is_no_program);
  EXPECT_EQ(stat_of(getpid()).parent, getppid());
  std::thread([&] { EXPECT_TRUE(stat_of(gettid()).is_no_program); }).join();

  const Child child({.program = "/bin/sleep", .arguments = {"100"}});
  child.kill();
  ASSERT_TRUE(child.wait());
  EXPECT_TRUE(stat_of(child.pid()).is_no_program);

  // It has ended, so it needs no core. A live thread at idle priority might never get one.
  const sched_param parameters{};
  ASSERT_EQ(sched_setscheduler(child.pid(), SCHED_IDLE, &parameters), 0);
  EXPECT_TRUE(stat_of(child.pid()).is_background);
}

TEST(HeavyPrograms, are_the_programs_that_keep_a_cpu_or_a_gpu_busy) {
  test::MadeUpRoot root;
  root.put("proc/5/fd", {});
  for (const char* twin : {"3", "4"})
    fs::create_symlink("/dev/dri/renderD128", root / "proc/5/fd" / twin);
  HeavyProgramWatch watch(root / "proc");
  for (int i = 0; i < 20; ++i) {
    root.run(6, {.comm = "render", .cpu_ticks = 9000 + 100 * i});
    root.run(7, {.comm = "boinc"});
    root.run(8, {.comm = "gpu-task", .cpu_ticks = 50 * i, .parent = 7});
    root.run(3, {.comm = "boinc-ebbwork", .cpu_ticks = 100 * i});
    root.run(4, {.comm = "starts-up", .cpu_ticks = i > 0 ? 30 : 0});
    root.run(5, {.comm = "game"});
    const std::string info = fmt::format(
        "drm-client-id:\t7\ndrm-engine-gfx:\t{} ns\ndrm-engine-capacity-gfx:\t2", i * 3e8);
    root.put("proc/5/fdinfo", {{"3", info}, {"4", info}});
    root.end(99 + i);
    root.run(100 + i, {.comm = "cc1plus", .cpu_ticks = 25});
    watch.sample(Instant(Seconds(0.5 * i)));
  }
  const std::vector<HeavyProgram> heavy_programs = watch.heavy_programs();
  ASSERT_EQ(heavy_programs.size(), 3);
  EXPECT_EQ(heavy_programs[0].name, "render");
  EXPECT_NEAR(heavy_programs[0].cpus, 2, 1e-9);
  EXPECT_NEAR(heavy_programs[1].gpu_percent, 60, 1e-9);
  EXPECT_EQ(heavy_programs[2].name, "cc1plus");

  test::Trial trial(rules_for(heavy_programs, Seconds(10)));
  EXPECT_EQ(trial.limits("granted=8 running=render", 0).threads.value, 6);
  EXPECT_TRUE(trial.limits("granted=8 running=game", 100).of_gpu(0).excluded.value);
  EXPECT_EQ(trial.throttle("granted=8", 200), 100);
}

TEST(HeavyPrograms, a_name_stays_a_name_whatever_is_in_it) {
  for (const std::string name : {"a\"),1s)then\npause()#", "”*[x]", "\xff'"}) {
    test::Trial trial(rules_for({{.name = name, .cpus = 1}}, Seconds(1)));
    EXPECT_EQ(trial.limits("running=other"), test::Trial("").limits());
    EXPECT_EQ(trial.throttle("running=" + name), 25);
  }
  EXPECT_EQ(test::Trial(rules_for({}, Seconds(1))).throttle("cpuLoad=50"), 25);
}

}  // namespace
}  // namespace ebbwork::rules
