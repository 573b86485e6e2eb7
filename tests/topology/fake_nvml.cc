// Three GPUs, on buses 1 to 3. The first two share two NVLinks; the third has
// one to a GPU that is hidden. All are PCIe 5 x16 cards in PCIe 4 x8 slots.

#include <cstdint>
#include <cstdlib>
#include <cstring>

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }

// The handle is the bus number.
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, uintptr_t* device) {
  *device = std::strtoul(std::strchr(address, ':') + 1, nullptr, 16);
  return 0;
}

int nvmlDeviceGetNvLinkState(uintptr_t device, unsigned link, int* active) {
  *active = link < (device < 3 ? 2U : 1U) ? 1 : 0;
  return 0;
}

int nvmlDeviceGetNvLinkRemotePciInfo_v2(uintptr_t device, unsigned /*link*/,
                                        unsigned* info) {
  info[4] = 0xfa4e;                                              // domain
  info[5] = device < 3 ? 3 - static_cast<unsigned>(device) : 9;  // bus
  return 0;
}

// Like a GPU before Hopper, it knows only the older of the two speed fields.
int nvmlDeviceGetFieldValues(uintptr_t /*device*/, int /*count*/,
                             unsigned* field) {
  field[7] = field[0] == 90 ? 0 : 3;  // status
  field[8] = 25000;                   // value
  return 0;
}

// The first is in clique 7 of a domain, the second in none, and the third is
// still registering.
int nvmlDeviceGetGpuFabricInfo(uintptr_t device, unsigned* info) {
  info[0] = device == 1 ? 0xab : 0;  // cluster
  info[5] = 7;                       // clique
  info[6] = device < 3 ? 3 : 2;      // state
  return 0;
}

int nvmlDeviceGetMaxPcieLinkGeneration(uintptr_t /*device*/, unsigned* value) {
  *value = 4;
  return 0;
}

int nvmlDeviceGetCurrPcieLinkWidth(uintptr_t /*device*/, unsigned* value) {
  *value = 8;
  return 0;
}
}
