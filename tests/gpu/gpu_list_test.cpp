#include "src/gpu/gpu_list.h"

#include <gtest/gtest.h>

namespace ebbwork::gpu {
namespace {

using Vendor = PciGpu::Vendor;

device::Gpu device_of(const char* vendor, const char* platform, int index,
                      const char* address = "") {
  device::Gpu gpu;
  gpu.name = fmt::format("{} {}", platform, index);
  gpu.vendor = vendor;
  gpu.platform = platform;
  gpu.pci_address = address;
  gpu.boinc_index = index;
  gpu.is_cpu = index < 0;
  gpu.place = std::max(index, 0);
  return gpu;
}

// NVIDIA's driver has the second card first, Mesa offers AMD's card too, and Intel's has no driver.
GpuList mixed_machine() {
  const std::vector<PciGpu> cards = {{Vendor::kIntel, "0000:00:02.0"},
                                     {Vendor::kNvidia, "0000:01:00.0"},
                                     {Vendor::kAmd, "0000:03:00.0"},
                                     {Vendor::kNvidia, "0000:0a:00.0"}};
  return {cards,
          {{device_of("GenuineIntel", "PoCL", -1), device_of("AMD", "Clover", 0),
            device_of("NVIDIA Corporation", "CUDA", 0, "0000:0a:00.0"),
            device_of("NVIDIA Corporation", "CUDA", 1, "0000:01:00.0"),
            device_of("Advanced Micro Devices, Inc.", "ROCm", 0, "0000:03:00.0"),
            device_of("ARM", "Mali", 0)},
           {}}};
}

TEST(GpuList, numbers_go_by_pci_address_and_a_card_counts_once) {
  const GpuList gpu_list = mixed_machine();
  std::vector<std::string> names;
  for (const GpuList::Entry& entry : gpu_list.entries()) names.push_back(entry.name());
  EXPECT_EQ(names,
            (std::vector<std::string>{"Intel", "CUDA 1", "ROCm 0", "CUDA 0", "Mali 0", "PoCL -1"}));
}

TEST(GpuList, the_clients_indices_lead_to_the_right_device) {
  const GpuList gpu_list = mixed_machine();
  EXPECT_EQ(gpu_list.number_of({"NVIDIA", 0, 0}), 3);
  EXPECT_EQ(gpu_list.number_of({"NVIDIA", 0, 1}), 1) << "the OpenCL index comes first";
  EXPECT_EQ(gpu_list.number_of({"NVIDIA", 1, -1}), 1);
  EXPECT_EQ(gpu_list.number_of({"ATI", 0, 0}), 2);
  EXPECT_EQ(gpu_list.number_of({"ARM", 0, 0}), 4);
  EXPECT_EQ(gpu_list.number_of({"NVIDIA", 2, 2}), std::nullopt);
  EXPECT_EQ(gpu_list.number_of({"intel_gpu", 0, 0}), std::nullopt)
      << "that is no licence for the CPU";
  EXPECT_EQ(gpu_list.number_of({"", 0, -1}), std::nullopt);
}

TEST(GpuList, a_gpu_that_the_user_names_must_have_a_driver) {
  const GpuList gpu_list = mixed_machine();
  EXPECT_EQ(gpu_list.usable("5", "--gpu"), 5);
  for (const char* id : {"0", "6", "-1", "nvidia", ""}) {
    EXPECT_THROW((void)gpu_list.usable(id, "--gpu"), InputError) << id;
  }
}

TEST(GpuList, cards_of_one_vendor_on_two_platforms_are_told_apart_by_the_device_number) {
  const std::vector<PciGpu> cards = {{Vendor::kIntel, "0000:00:02.0"},
                                     {Vendor::kIntel, "0000:03:00.0"}};
  // The two platforms may have one name. Here the discrete card's is listed first.
  for (const char* second_platform : {"Intel Graphics", "Intel HD Graphics"}) {
    const device::Gpu discrete = device_of("Intel", "Intel Graphics", 0, "0000:03:00.0");
    device::Gpu integrated = device_of("Intel", second_platform, 0, "0000:00:02.0");
    integrated.place = 1;
    const GpuList gpu_list(cards, {{discrete, integrated}, {}});
    EXPECT_EQ(gpu_list.number_of({"intel_gpu", 0, 0}), 1);
    EXPECT_EQ(gpu_list.number_of({"intel_gpu", 1, 0}), 0);
  }
}

TEST(GpuList, an_unusable_device_keeps_its_number_and_yields_to_another_driver) {
  const std::vector<PciGpu> cards = {{Vendor::kAmd, "0000:03:00.0"}};
  device::Gpu clover = device_of("AMD", "Clover", 0);
  clover.driver = "22.3.6";
  clover.why_unusable = "it is too old";
  const GpuList alone(cards, {{clover}, {}});
  EXPECT_EQ(alone.number_of({"ATI", 0, 0}), 0);
  EXPECT_EQ(alone.why_unusable(0), "it is too old (Clover 22.3.6)");

  const GpuList both(cards, {{clover, device_of("AMD", "rusticl", 0)}, {}});
  EXPECT_EQ(both.why_unusable(0), std::nullopt);
  EXPECT_EQ(both.entries().at(0).name(), "rusticl 0");
}

}  // namespace
}  // namespace ebbwork::gpu
