#include "src/platform/cpu_quota.h"

#include <gtest/gtest.h>

#include "tests/support/made_up.h"

namespace ebbwork {
namespace {

TEST(CpuQuota, is_the_least_of_a_cgroups_and_its_ancestors) {
  const test::MadeUpRoot root;
  EXPECT_EQ(cpu_quota(root / ""), std::nullopt);
  root.put("proc/self", {{"cgroup", "0::/a.slice/b.service"}});
  root.put("sys/fs/cgroup/a.slice/b.service", {{"cpu.max", "max 100000"}});
  root.put("sys/fs/cgroup/other.slice", {{"cpu.max", "1000 100000"}});
  EXPECT_EQ(cpu_quota(root / ""), std::nullopt);
  root.put("sys/fs/cgroup/a.slice/b.service", {{"cpu.max", "400000 100000"}});
  EXPECT_EQ(cpu_quota(root / ""), 4);
  root.put("sys/fs/cgroup/a.slice", {{"cpu.max", "75000 50000"}});
  EXPECT_EQ(cpu_quota(root / ""), 1.5);
}

TEST(CpuQuota, a_container_has_its_own_at_the_mount_point) {
  const test::MadeUpRoot root;
  root.put("proc/self", {{"cgroup", "0::/"}});
  root.put("sys/fs/cgroup", {{"cpu.max", "200000 100000"}});
  EXPECT_EQ(cpu_quota(root / ""), 2);

  root.put("proc/self", {{"cgroup", "5:cpuset:/docker/1f\n4:cpu,cpuacct:/docker/1f"}});
  root.put("sys/fs/cgroup/cpu,cpuacct",
           {{"cpu.cfs_quota_us", "-1"}, {"cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(cpu_quota(root / ""), std::nullopt);
  root.put("sys/fs/cgroup/cpu,cpuacct", {{"cpu.cfs_quota_us", "300000"}});
  EXPECT_EQ(cpu_quota(root / ""), 3);
}

}  // namespace
}  // namespace ebbwork
