#include "src/device/topology.h"

#include <gtest/gtest.h>
#include <hwloc.h>

#include <map>
#include <memory>

namespace ebbwork::device {
namespace {

using Kinds = std::map<std::string, std::vector<int>>;

// Eight cores, on one of hwloc's synthetic topologies.
class TopologyTest : public testing::Test {
protected:
  TopologyTest() {
    hwloc_topology_init(&topology_);
    hwloc_topology_set_flags(topology_, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_synthetic(topology_, "pack:1 l2:2 core:4 pu:1");
    hwloc_topology_load(topology_);
  }
  void TearDown() override { hwloc_topology_destroy(topology_); }

  void add_kind(const char* cores, std::string name, std::string value) {
    hwloc_info_s info{name.data(), value.data()};
    ASSERT_EQ(hwloc_cpukinds_register(topology_, set_of(cores).get(), -1, 1, &info, 0), 0);
  }

  void set_cpuset(const char* cores) {
    ASSERT_EQ(
        hwloc_topology_allow(topology_, set_of(cores).get(), nullptr, HWLOC_ALLOW_FLAG_CUSTOM), 0);
  }

  // The cores, by their kind's identity.
  Kinds kinds(const std::vector<int>& mask = {0, 1, 2, 3, 4, 5, 6, 7}) {
    Kinds found;
    for (const Cpu& cpu : core_kinds({{}, "X"}, topology_, mask)) found[cpu.identity()] = cpu.cores;
    return found;
  }

  std::vector<int> frugal(const std::vector<int>& mask) {
    // This has hwloc rank the kinds, as loading a real topology does.
    hwloc_topology_refresh(topology_);
    return efficiency_cores(topology_, mask);
  }

private:
  static std::shared_ptr<hwloc_bitmap_s> set_of(const char* cores) {
    std::shared_ptr<hwloc_bitmap_s> set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    hwloc_bitmap_list_sscanf(set.get(), cores);
    return set;
  }

  hwloc_topology* topology_ = nullptr;
};

TEST_F(TopologyTest, cores_that_differ_only_in_frequency_are_one_kind) {
  const Kinds one = {{"X;", {0, 1, 2, 3, 4, 5, 6, 7}}};
  EXPECT_EQ(kinds(), one);
  add_kind("0-1", "FrequencyMaxMHz", "5200");
  add_kind("2-7", "FrequencyMaxMHz", "5000");
  EXPECT_EQ(kinds(), one);
}

TEST_F(TopologyTest, the_efficiency_cores_are_those_of_the_most_frugal_design) {
  EXPECT_TRUE(frugal({0, 1, 4}).empty());
  add_kind("0-3", "CoreType", "IntelCore");
  add_kind("4-7", "CoreType", "IntelAtom");
  EXPECT_EQ(frugal({0, 1, 4, 6}), (std::vector{4, 6}));
}

TEST_F(TopologyTest, performance_and_efficiency_cores_are_two_kinds) {
  add_kind("0-3", "CoreType", "IntelCore");
  add_kind("4-7", "CoreType", "IntelAtom");
  add_kind("0-1", "FrequencyMaxMHz", "5200");
  EXPECT_EQ(kinds(), (Kinds{{"X, IntelCore;", {0, 1, 2, 3}}, {"X, IntelAtom;", {4, 5, 6, 7}}}));
}

TEST_F(TopologyTest, a_mask_and_a_cpuset_take_cores_away_and_rename_no_kind) {
  add_kind("0-5", "LinuxCapacity", "446");
  add_kind("6-7", "LinuxCapacity", "1024");
  EXPECT_EQ(kinds({1, 2, 7}), (Kinds{{"X, capacity446;", {1, 2}}, {"X, capacity1024;", {7}}}));
  set_cpuset("2-4");
  EXPECT_EQ(kinds({1, 2, 3, 7}), (Kinds{{"X, capacity446;", {2, 3}}}));
}

TEST(Topology, a_thread_is_of_the_kind_of_its_core) {
  const Cpu machine = Cpu::this_machine();
  const std::vector<Cpu> kinds = {{{}, "X", "absent", {100000}}, {{}, "X", "real", machine.cores}};
  EXPECT_EQ(current_kind(kinds).kind, "real");
}

}  // namespace
}  // namespace ebbwork::device
