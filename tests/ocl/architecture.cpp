#include <boost/test/unit_test.hpp>
#include <sstream>
#include <vector>

#include "danube/ocl/device_selection.hpp"

using namespace danube::ocl;

BOOST_AUTO_TEST_SUITE(architecture)

BOOST_AUTO_TEST_CASE(real_device_names) {
  const struct {
    cl_uint vendor;
    device_architecture_family family;
    std::vector<const char*> names;
  } table[] = {
      {nvidia_id, tesla, {"GeForce GTX 285", "GeForce 8800 GT", "GeForce 9400M", "Tesla C1060", "Quadro FX 5800"}},
      {nvidia_id,
       fermi,
       {"GeForce GTX 470", "GeForce GTX 580", "GeForce GT 540M", "Tesla C2050", "Tesla M2090", "Quadro 6000"}},
      {nvidia_id,
       kepler,
       {"GeForce GTX 680", "GeForce GT 650M", "GeForce GTX 780 Ti", "GeForce GTX TITAN Black", "Tesla K20Xm",
        "Tesla K80", "Quadro K5000"}},
      {nvidia_id,
       maxwell,
       {"GeForce GTX 750 Ti", "GeForce GTX 980", "GeForce 940MX", "GeForce GTX TITAN X", "Tesla M40", "Quadro M4000",
        "Quadro K2200"}},
      {nvidia_id,
       pascal_gpu,
       {"NVIDIA GeForce GTX 1060 6GB", "GeForce GT 1030", "TITAN X (Pascal)", "TITAN Xp", "Tesla P100-PCIE-16GB",
        "Tesla P4", "Quadro P2200"}},
      {nvidia_id, volta, {"Tesla V100-SXM2-32GB", "TITAN V", "Quadro GV100"}},
      {nvidia_id,
       turing,
       {"GeForce RTX 2080", "GeForce GTX 1660 SUPER", "TITAN RTX", "Tesla T4", "NVIDIA T1000",
        "Quadro RTX 4000 with Max-Q Design", "Quadro RTX 5000"}},
      {nvidia_id,
       ampere,
       {"NVIDIA GeForce RTX 3090", "NVIDIA A100-SXM4-80GB", "NVIDIA A10G", "NVIDIA A40", "NVIDIA RTX A6000"}},
      {nvidia_id,
       ada_lovelace,
       {"NVIDIA GeForce RTX 4090", "NVIDIA L4", "NVIDIA L40S", "NVIDIA RTX 5000 Ada Generation",
        "NVIDIA RTX 2000 Ada Generation", "NVIDIA RTX 3000 Ada Generation Laptop GPU"}},
      {nvidia_id, hopper, {"NVIDIA H100 80GB HBM3", "NVIDIA H200", "NVIDIA GH200 480GB"}},
      {nvidia_id,
       blackwell,
       {"NVIDIA GeForce RTX 5090", "NVIDIA B200", "NVIDIA GB10", "NVIDIA RTX PRO 6000 Blackwell Server Edition"}},
      {amd_id, evergreen, {"Cypress", "Juniper", "ATI Radeon HD 5870"}},
      {amd_id, northern_islands, {"Cayman", "Barts", "Devastator"}},
      {amd_id, southern_islands, {"Tahiti", "Capeverde", "Oland"}},
      {amd_id, sea_islands, {"Hawaii", "Bonaire", "gfx701"}},
      {amd_id, volcanic_islands, {"Fiji", "Ellesmere", "gfx803", "Radeon RX 580 Series"}},
      {amd_id, vega, {"gfx900", "gfx906:sramecc+:xnack-", "gfx90c", "AMD Radeon VII"}},
      {amd_id, rdna1, {"gfx1010:xnack-", "AMD Radeon RX 5700 XT"}},
      {amd_id, rdna2, {"gfx1030", "AMD Radeon RX 6800 XT (radeonsi, navi21, LLVM 15.0.7)"}},
      {amd_id, rdna3, {"gfx1100", "gfx1151", "AMD Radeon RX 7900 XTX", "AMD Radeon 780M Graphics"}},
      {amd_id, rdna4, {"gfx1201", "AMD Radeon RX 9070 XT"}},
      {amd_id, cdna1, {"gfx908:sramecc+:xnack-", "AMD Instinct MI100"}},
      {amd_id, cdna2, {"gfx90a:sramecc+:xnack-", "AMD Instinct MI250X"}},
      {amd_id, cdna3, {"gfx942", "AMD Instinct MI300X"}},
      {amd_id, cdna4, {"gfx950", "AMD Instinct MI355X"}},
      {0x1021e00, rdna1, {"AMD Radeon Pro 5500M Compute Engine"}},
      {intel_id,
       intel_gen,
       {"Intel(R) HD Graphics 530", "Intel(R) UHD Graphics 630", "Intel(R) Iris(R) Plus Graphics"}},
      {beignet_id, intel_gen, {"Intel(R) HD Graphics Skylake ULT GT2"}},
      {intel_id, intel_xe_lp, {"Intel(R) Iris(R) Xe Graphics", "Intel(R) UHD Graphics 770"}},
      {intel_id, intel_xe_hpg, {"Intel(R) Arc(TM) A770 Graphics", "Intel(R) Data Center GPU Flex 170"}},
      {intel_id, intel_xe_hpc, {"Intel(R) Data Center GPU Max 1550"}},
      {intel_id, intel_xe2, {"Intel(R) Arc(TM) B580 Graphics", "Intel(R) Arc(TM) 140V GPU (16GB)"}},
      {apple_id, apple_silicon, {"Apple M1", "Apple M3 Max"}},
      {intel_id,
       x86_cpu,
       {"Intel(R) Xeon(R) CPU E5-2680 v4 @ 2.40GHz", "pthread-Intel(R) Core(TM) i7-8550U CPU @ 1.80GHz"}},
      {0x1022, x86_cpu, {"cpu-znver3-AMD Ryzen 7 7840U w/ Radeon 780M Graphics", "pthread-skylake-avx512-AMD EPYC"}},
      {0x13b5, arm_cpu, {"pthread-cortex-a72", "cpu-neoverse-n1"}},
      {nvidia_id, unknown, {"", "NVIDIA Graphics Device"}},
      {unknown_id, unknown, {"Oclgrind Simulator", "Tahiti"}},
  };
  for (const auto& row : table) {
    for (const char* name : row.names) BOOST_TEST(get_architecture_family(row.vendor, name) == row.family, name);
  }
}

BOOST_AUTO_TEST_CASE(vendor_attributes) {
  const std::pair<int, device_architecture_family> capabilities[] = {
      {13, tesla},  {21, fermi},  {37, kepler},       {52, maxwell}, {61, pascal_gpu}, {70, volta},      {75, turing},
      {80, ampere}, {87, ampere}, {89, ada_lovelace}, {90, hopper},  {100, blackwell}, {120, blackwell}, {0, unknown}};
  for (const auto& [capability, family] : capabilities) BOOST_TEST(detail::nvidia_family(capability) == family);
  BOOST_TEST(detail::amd_family(10, 1) == rdna1);
  BOOST_TEST(detail::amd_family(10, 3) == rdna2);
  BOOST_TEST(detail::amd_family(9, 4) == unknown);
  BOOST_TEST(detail::intel_family(0x02400009) == intel_gen);     // Skylake, 9.0.9
  BOOST_TEST(detail::intel_family(0x03000000) == intel_xe_lp);   // Tiger Lake, 12.0.0
  BOOST_TEST(detail::intel_family(0x030dc008) == intel_xe_hpg);  // Alchemist, 12.55.8
  BOOST_TEST(detail::intel_family(0x030f0007) == intel_xe_hpc);  // Ponte Vecchio, 12.60.7
  BOOST_TEST(detail::intel_family(0x05004000) == intel_xe2);     // Battlemage, 20.1.0
}

BOOST_AUTO_TEST_CASE(driver_and_name_agree) {
  for (const device& installed : all_devices()) {
    const auto by_name = get_architecture_family(installed.vendor_id(), installed.name());
    if (by_name != unknown) BOOST_TEST(installed.architecture_family() == by_name, installed.name());
    if (installed.is_cpu()) BOOST_TEST(installed.nvidia_compute_capability() == 0);
    if (installed.is_gpu() && by_name == hopper) BOOST_TEST(installed.nvidia_compute_capability() == 90);
  }
}

BOOST_AUTO_TEST_CASE(families_print_by_name) {
  std::ostringstream out;
  out << tesla << ' ' << pascal_gpu << ' ' << hopper << ' ' << unknown << ' ' << other_cpu;
  BOOST_TEST(out.str() == "tesla pascal hopper unknown other_cpu");
}

BOOST_AUTO_TEST_CASE(ranking_of_devices) {
  const cl_ulong best_first[] = {
      detail::merit(CL_DEVICE_TYPE_GPU, false, true, true, 132 * 1980),          // H100
      detail::merit(CL_DEVICE_TYPE_GPU, false, true, true, 40 * 1590),           // T4
      detail::merit(CL_DEVICE_TYPE_GPU, false, false, false, 512 * 2400),        // Arc A770
      detail::merit(CL_DEVICE_TYPE_GPU, true, true, false, 24 * 1150),           // UHD 630
      detail::merit(CL_DEVICE_TYPE_CPU, true, true, false, 256 * 3000),          // a large server
      detail::merit(CL_DEVICE_TYPE_ACCELERATOR, true, true, false, 256 * 3000),  // an FPGA emulator
  };
  for (std::size_t i = 1; i < std::size(best_first); ++i) BOOST_TEST(best_first[i - 1] > best_first[i]);
}

BOOST_AUTO_TEST_SUITE_END()
