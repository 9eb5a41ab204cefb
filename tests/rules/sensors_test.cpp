// The files' names, units and words are those of the kernel's documentation: sysfs-class-power,
// -hwmon, -thermal and -powercap in ABI/testing, hwmon/k10temp, and filesystems/proc.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/stat.h>

#include <thread>

#include "rules/rulebook.h"

#include "rules/sensors/idle_time.h"
#include "src/base/serial.h"
#include "src/platform/library.h"
#include "src/platform/pci_gpus.h"
#include "tests/support/made_up.h"
#include "tests/support/mock_nvml.h"

namespace ebbwork::rules {
namespace {

test::MockNvml& load_mock_nvml() {
  test::MockNvml* const nvml =
      Library(EBBWORK_MOCK_NVML).call<test::MockNvml*>("mock_nvml").value_or(nullptr);
  if (nvml == nullptr) throw Error("cannot load " EBBWORK_MOCK_NVML);
  nvml->load_percent = 64;
  return *nvml;
}

class SensorTest : public testing::Test {
protected:
  static constexpr std::int64_t kUnixTime = 1'800'000'000;

  // Each reading is a few minutes after the one before, so nothing is cached.
  double read(std::string_view sensor, std::optional<int> gpu = std::nullopt) {
    return read_after(Seconds(100), sensor, gpu);
  }

  double read_after(Seconds wait, std::string_view sensor, std::optional<int> gpu = std::nullopt) {
    time += wait;
    machine.advance({3, time, WallTime(Seconds(kUnixTime))});
    const SensorInfo* const info = find_sensor(sensor);
    if (info == nullptr) throw Error(fmt::format("there is no sensor {}", sensor));
    return machine.read(*info, gpu);
  }

  void add_gpu(const std::string& address, const std::string& vendor) const {
    root.put("sys/bus/pci/devices/" + address, {{"class", "0x030000"}, {"vendor", vendor}});
  }

  test::MadeUpRoot root;
  Machine machine{root / "", std::chrono::hours(1)};
  Instant time;
};

TEST_F(SensorTest, all_that_a_bare_machine_lacks_are_unknown) {
  ASSERT_FALSE(all_sensors().empty());
  for (const SensorInfo& info : all_sensors()) {
    const bool always = is_among(info.name, "granted cores time weekday date");
    read(info.name);
    EXPECT_EQ(known(read(info.name)), always) << info.name;
    EXPECT_EQ(find_sensor(info.name), &info) << "two sensors have the name " << info.name;
  }
}

TEST_F(SensorTest, other_programs_load_on_a_gpu_leaves_out_the_clients_tasks) {
  add_gpu("0000:03:00.0", "0x1002");
  add_gpu("0000:04:00.0", "0x8086");
  root.put("sys/bus/pci/devices/0000:03:00.0", {{"gpu_busy_percent", "90"}});
  root.run(7, {.comm = "boinc"});
  root.run(8, {.comm = "task", .parent = 7});
  root.run(9, {.comm = "player"});
  const auto set_busy = [this](int pid, const char* address, double seconds) {
    const std::string folder = fmt::format("proc/{}/", pid);
    root.put(folder + "fdinfo",
             {{"5", fmt::format("drm-pdev:\t{}\ndrm-client-id:\t{}\ndrm-engine-gfx:\t{:.0f} ns",
                                address, pid, 1e9 * seconds)}});
    root.put(folder + "fd", {});
    if (!fs::is_symlink(root / folder / "fd/5"))
      fs::create_symlink("/dev/dri/renderD128", root / folder / "fd/5");
  };
  for (const double seconds : {0, 2}) {
    set_busy(8, "0000:03:00.0", 0.6 * seconds);
    set_busy(9, "0000:04:00.0", 0.25 * seconds);
    read_after(Seconds(2), "otherGpuLoad", 0);
  }
  EXPECT_NEAR(read_after(Seconds(0), "otherGpuLoad", 0), 30, 1e-6);
  EXPECT_NEAR(read_after(Seconds(0), "otherGpuLoad", 1), 25, 1e-6);
}

TEST_F(SensorTest, nvidias_driver_tells_other_programs_load_by_process) {
  load_mock_nvml();
  add_gpu("0000:01:00.0", "0x10de");
  root.run(7, {.comm = "boinc"});
  root.run(8, {.comm = "task", .parent = 7});
  EXPECT_EQ(read("otherGpuLoad"), 12);
}

TEST_F(SensorTest, the_time_and_the_day_follow_the_time_zone) {
  // NOLINTBEGIN(concurrency-mt-unsafe): the test has one thread
  setenv("TZ", "UTC0", 1);
  EXPECT_EQ(format_value(read("time"), Type::kTime), "8:00");
  EXPECT_EQ(format_value(read("weekday"), Type::kDay), "friday");
  setenv("TZ", "XXX9:30", 1);
  EXPECT_EQ(format_value(read("time"), Type::kTime), "22:30");
  EXPECT_EQ(format_value(read("weekday"), Type::kDay), "thursday");
  EXPECT_EQ(format_value(read("date"), Type::kDate), "2027-01-14");
  unsetenv("TZ");
  // NOLINTEND(concurrency-mt-unsafe)
}

TEST_F(SensorTest, a_desktops_mouse_and_ports_do_not_put_it_on_battery) {
  root.put(
      "sys/class/power_supply/mouse",
      {{"type", "Battery"}, {"scope", "Device"}, {"status", "Discharging"}, {"capacity", "5"}});
  root.put("sys/class/power_supply/usb", {{"type", "USB"}, {"online", "0"}});
  root.put("sys/class/power_supply/bay",
           {{"type", "Battery"}, {"present", "0"}, {"capacity", "0"}});
  EXPECT_FALSE(known(read("onBattery")));
  EXPECT_FALSE(known(read("batteryCharge")));
}

TEST_F(SensorTest, a_laptop_has_a_charge_and_on_battery_a_power_draw) {
  root.put("sys/class/power_supply/AC", {{"type", "Mains"}, {"online", "0"}});
  root.put("sys/class/power_supply/BAT0", {{"type", "Battery"},
                                           {"status", "Discharging"},
                                           {"capacity", "20"},
                                           {"energy_full", "60000000"},
                                           {"power_now", "12500000"}});
  root.put("sys/class/power_supply/BAT1", {{"type", "Battery"},
                                           {"status", "Not charging"},
                                           {"energy_now", "20000000"},
                                           {"energy_full", "20000000"}});
  EXPECT_EQ(read("onBattery"), 1);
  EXPECT_EQ(read("batteryCharge"), 40);
  EXPECT_EQ(read("powerDraw"), 12.5);
  // A charge limit can make a battery discharge on the mains.
  root.put("sys/class/power_supply/AC", {{"online", "1"}});
  EXPECT_EQ(read("onBattery"), 0);
  EXPECT_FALSE(known(read("powerDraw")));
}

TEST_F(SensorTest, a_battery_may_report_charge_and_a_negative_current) {
  root.put("sys/class/power_supply/battery", {{"type", "Battery"},
                                              {"status", "Discharging"},
                                              {"charge_now", "1000000"},
                                              {"charge_full", "4000000"},
                                              {"current_now", "-2000000"},
                                              {"voltage_now", "7500000"}});
  EXPECT_EQ(read("onBattery"), 1);
  EXPECT_EQ(read("batteryCharge"), 25);
  EXPECT_EQ(read("powerDraw"), 15);
}

TEST_F(SensorTest, the_cpu_temperature_comes_from_the_best_source_there_is) {
  root.put("sys/class/hwmon/hwmon0", {{"name", "nvme"}, {"temp1_input", "99000"}});
  root.put("sys/class/thermal/thermal_zone0", {{"type", "iwlwifi_1"}, {"temp", "98000"}});
  EXPECT_FALSE(known(read("cpuTemperature")));
  root.put("sys/class/thermal/thermal_zone1", {{"type", "cpu-thermal"}, {"temp", "48200"}});
  EXPECT_EQ(read("cpuTemperature"), 48.2);
  root.put("sys/class/hwmon/hwmon1", {{"name", "k10temp"},
                                      {"temp1_label", "Tctl"},
                                      {"temp1_input", "81500"},
                                      {"temp2_label", "Tdie"},
                                      {"temp2_input", "61500"}});
  EXPECT_EQ(read("cpuTemperature"), 61.5);
  root.put("sys/class/hwmon/hwmon2",
           {{"name", "coretemp"}, {"temp1_label", "Package id 1"}, {"temp1_input", "70000"}});
  EXPECT_EQ(read("cpuTemperature"), 70);
  root.put("sys/class/hwmon/hwmon2", {{"temp1_fault", "1"}});
  EXPECT_EQ(read("cpuTemperature"), 61.5);
}

TEST_F(SensorTest, the_fan_speed_is_the_fastest_fans) {
  root.put(
      "sys/class/hwmon/hwmon0",
      {{"fan1_input", "0"}, {"fan1_max", "9000"}, {"fan2_input", "65535"}, {"fan3_input", ""}});
  EXPECT_EQ(read("fanSpeed"), 0);
  root.put("sys/class/hwmon/hwmon1",
           {{"fan1_input", "1450"}, {"fan2_input", "3000"}, {"fan2_label", "AIO Pump"}});
  EXPECT_EQ(read("fanSpeed"), 1450);
}

TEST_F(SensorTest, a_server_has_a_power_meter) {
  root.put("sys/class/hwmon/hwmon0", {{"name", "power_meter"}});
  root.put("sys/class/hwmon/hwmon0/device",
           {{"power1_average", "312000000"}, {"power1_average_interval", "1000"}});
  EXPECT_EQ(read("powerDraw"), 312);
}

TEST_F(SensorTest, cpu_power_is_the_packages_energy_over_time_also_as_a_counter_wraps) {
  const auto count = [this](const char* microjoules) {
    root.put("sys/class/powercap/intel-rapl:0", {{"name", "package-0"},
                                                 {"energy_uj", microjoules},
                                                 {"max_energy_range_uj", "10000000000"}});
    root.put("sys/class/powercap/intel-rapl:0:0", {{"name", "core"}, {"energy_uj", microjoules}});
    return read("cpuPower");
  };
  EXPECT_FALSE(known(count("4000000000")));
  EXPECT_EQ(count("9000000000"), 50);
  EXPECT_EQ(count("2000000000"), 30);
}

TEST_F(SensorTest, cpu_load_leaves_out_ebbwork_and_other_boinc_tasks) {
  const auto load = [this](const char* columns, int ticks) {
    root.put("proc", {{"stat", fmt::format("cpu  {}\ncpu0 1 1 1 1 1 1 1 1 1 1", columns)}});
    root.run(7, {.comm = "boinc-ebbwork", .cpu_ticks = 3 * ticks});
    root.run(8, {.comm = "einstein", .cpu_ticks = ticks, .policy = SCHED_IDLE});
    root.run(9, {.comm = "blender", .cpu_ticks = 2 * ticks});
    return read("cpuLoad");
  };
  EXPECT_FALSE(known(load("0 0 0 0 0 0 0 0 0 0", 0)));
  // user, nice, system, idle, iowait, irq, softirq, steal, and the guests' part of the first two
  EXPECT_NEAR(load("200 400 30 200 100 10 10 50 150 0", 100), 25, 1e-9);
}

TEST_F(SensorTest, free_memory_is_what_the_kernel_calls_available) {
  root.put("proc",
           {{"meminfo", "MemTotal:  8000 kB\nMemFree:   100 kB\nMemAvailable:    3000 kB"}});
  EXPECT_EQ(read("freeMemory"), 3000 * 1024);
  EXPECT_EQ(format_value(read("freeMemory"), Type::kSize), "3.07MB");
  EXPECT_EQ(format_value(1000 * read("freeMemory"), Type::kSize), "3.07GB");
}

TEST_F(SensorTest, idle_time_comes_from_a_live_daemon_or_from_a_headless_machines_terminals) {
  root.put("dev/pts", {{"0", ""}, {"ptmx", ""}});
  const std::array<timespec, 2> times = {{{kUnixTime - 600, 0}, {kUnixTime, 0}}};
  ASSERT_EQ(utimensat(AT_FDCWD, (root / "dev/pts/0").c_str(), times.data(), 0), 0);
  EXPECT_EQ(read("idleTime"), 600);
  root.put("sys/class/input/mouse0", {});
  EXPECT_FALSE(known(read("idleTime")));

  root.put("dev/shm", {});
  const auto by_daemon = [this](std::int64_t age_s) {
    test::write_text(root / "dev/shm/idle_detect_shmem",
                     text_of(encode(kUnixTime - age_s, kUnixTime - 90)));
    return read("idleTime");
  };
  EXPECT_EQ(by_daemon(60), 90);
  EXPECT_FALSE(known(by_daemon(61)));
  EXPECT_FALSE(known(by_daemon(-11)));
}

TEST_F(SensorTest, gpus_are_numbered_by_pci_address) {
  add_gpu("0000:0a:00.0", "0x1002");
  add_gpu("0000:03:00.0", "0x1002");
  add_gpu("0000:02:00.0", "0x1a03");  // a server's console
  add_gpu("0000:00:02.0", "0x8086");
  root.put("sys/bus/pci/devices/0000:03:00.1", {{"class", "0x040300"}, {"vendor", "0x1002"}});
  const std::vector<PciGpu> gpus = find_gpus(root / "sys");
  ASSERT_EQ(gpus.size(), 3);
  EXPECT_EQ(gpus[1].address(), "0000:03:00.0");
}

TEST_F(SensorTest, each_gpu_has_its_own_readings_and_a_sleeping_one_is_left_asleep) {
  load_mock_nvml();
  add_gpu("0000:01:00.0", "0x10de");
  add_gpu("0000:03:00.0", "0x1002");
  root.put("sys/bus/pci/devices/0000:03:00.0", {{"gpu_busy_percent", "97"}});
  root.put("sys/bus/pci/devices/0000:03:00.0/hwmon/hwmon4", {{"temp1_label", "edge"},
                                                             {"temp1_input", "55000"},
                                                             {"temp2_label", "junction"},
                                                             {"temp2_input", "80000"},
                                                             {"power1_average", "42000000"}});
  EXPECT_EQ(read("gpuTemperature", 0), 71);
  EXPECT_EQ(read("gpuPower", 0), 180.5);
  EXPECT_EQ(read("gpuLoad", 0), 64);
  EXPECT_EQ(read("gpuTemperature", 1), 55);
  EXPECT_EQ(read("gpuPower", 1), 42);
  EXPECT_EQ(read("gpuLoad"), 97);
  EXPECT_FALSE(known(read("gpuLoad", 2)));
  root.put("sys/bus/pci/devices/0000:01:00.0/power", {{"runtime_status", "suspended"}});
  EXPECT_EQ(read("gpuLoad", 0), 0);
  EXPECT_EQ(read("gpuTemperature"), 55);
}

TEST_F(SensorTest, an_idle_gpu_that_may_sleep_is_left_alone_long_enough_to_do_so) {
  test::MockNvml& nvml = load_mock_nvml();
  add_gpu("0000:01:00.0", "0x10de");
  root.put("sys/bus/pci/devices/0000:01:00.0/power", {{"control", "auto"}});

  const auto seconds_with_queries = [&](const char* runtime_status) {
    root.put("sys/bus/pci/devices/0000:01:00.0/power", {{"runtime_status", runtime_status}});
    int count = 0;
    for (int second = 0; second < 15; ++second) {
      const int before = nvml.queries;
      read_after(Seconds(1), "gpuTemperature");
      count += nvml.queries > before ? 1 : 0;
    }
    return count;
  };
  EXPECT_EQ(seconds_with_queries("active"), 15);
  nvml.load_percent = 0;
  EXPECT_EQ(seconds_with_queries("active"), 1);
  EXPECT_EQ(nvml.sessions, 0);
  EXPECT_EQ(read_after(Seconds(1), "gpuTemperature"), 71);
  EXPECT_EQ(seconds_with_queries("suspending"), 0);
  EXPECT_EQ(seconds_with_queries("active"), 1);
  root.put("sys/bus/pci/devices/0000:01:00.0", {{"boot_vga", "1"}});
  EXPECT_EQ(seconds_with_queries("active"), 15);
}

TEST_F(SensorTest, the_fan_of_a_sleeping_gpu_is_not_read) {
  const std::string gpu = "sys/bus/pci/devices/0000:03:00.0";
  add_gpu("0000:03:00.0", "0x1002");
  root.put(gpu + "/hwmon/hwmon1", {{"fan1_input", "1800"}});
  root.put("sys/class/hwmon/hwmon0", {{"fan1_input", "900"}});
  fs::create_symlink(root / gpu, root / gpu / "hwmon/hwmon1/device");
  fs::create_symlink(root / gpu / "hwmon/hwmon1", root / "sys/class/hwmon/hwmon1");
  EXPECT_EQ(read("fanSpeed"), 1800);
  root.put(gpu + "/power", {{"runtime_status", "suspended"}});
  EXPECT_EQ(read("fanSpeed"), 900);
}

TEST_F(SensorTest, one_that_hangs_becomes_unknown_and_stops_neither_a_pause_nor_another_rule) {
  test::MockNvml& nvml = load_mock_nvml();
  add_gpu("0000:01:00.0", "0x10de");
  test::write_text(root / kActiveRules,
                   "numthreads = gpuTemperature; setThrottle(all, cpuTemperature)");
  Rulebook rulebook(root / "", {}, {"multibeam"});
  Machine impatient(root / "", Seconds(0));
  // On a busy machine, a sensor that does not hang can be late too.
  const auto evaluate_until = [&](Seconds later, const auto& condition) {
    time += later;
    for (const Instant give_up = now() + std::chrono::minutes(4);; std::this_thread::yield()) {
      Limits limits = rulebook.evaluate(impatient, impatient, {1, time}).limits;
      if (condition(limits) || now() > give_up) return limits;
    }
  };
  const auto has_gpu = [](const Limits& limits) { return limits.threads.value == 71; };
  evaluate_until(Seconds(0), has_gpu);

  nvml.hangs = true;
  save_pause(root / "", kUntilResumed);
  root.put("sys/class/thermal/thermal_zone0", {{"type", "cpu"}, {"temp", "48000"}});
  const Limits limits = evaluate_until(
      Seconds(100), [](const Limits& found) { return found.apps[0].throttle_percent.value == 48; });
  EXPECT_EQ(limits.apps[0].throttle_percent.value, 48);
  EXPECT_TRUE(limits.apps[0].paused.value);
  EXPECT_TRUE(has_gpu(limits));
  EXPECT_FALSE(has_gpu(evaluate_until(Seconds(11), [](const Limits& /*any*/) { return true; })));
  nvml.hangs = false;
  EXPECT_TRUE(has_gpu(evaluate_until(Seconds(1), has_gpu)));
}

TEST(IdleTime, counts_from_when_the_desktop_said_that_it_was_idle_or_was_seen_locked) {
  DesktopActivity idle;
  EXPECT_FALSE(known(idle.last_input(std::nullopt, 1000)));
  EXPECT_FALSE(known(idle.last_input(DesktopSession(), 1000))) << "it may never say";
  EXPECT_EQ(idle.last_input(DesktopSession{.idle = true, .idle_changed = 700}, 1000), 700);
  EXPECT_EQ(idle.last_input(DesktopSession{.idle_changed = 900}, 1000), 1000);
  for (const double time : {2000, 3000}) {
    EXPECT_EQ(idle.last_input(DesktopSession{.locked = true}, time), 2000);
  }
  EXPECT_FALSE(known(idle.last_input(DesktopSession(), 4000)));
  EXPECT_EQ(idle.last_input(DesktopSession{.locked = true}, 5000), 5000);
}

}  // namespace
}  // namespace ebbwork::rules
