#include "executors/rdma/route.h"

#include <arpa/inet.h>

#include <algorithm>
#include <bit>
#include <tuple>

namespace xbench {
namespace {

constexpr size_t kIpv4At = 12;

bool IsIpv4(const GidBytes& gid) {
  constexpr GidBytes kMapped = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  return std::equal(gid.begin(), gid.begin() + kIpv4At, kMapped.begin());
}

bool IsLinkLocal(const GidBytes& gid) {
  return IsIpv4(gid) ? gid[kIpv4At] == 169 && gid[kIpv4At + 1] == 254
                     : gid[0] == 0xfe && (gid[1] & 0xc0) == 0x80;
}

// Two GIDs can talk only if this is equal; smaller is better.
std::tuple<bool, bool, bool> ClassOf(const Gid& gid) {
  return {IsLinkLocal(gid.bytes), !gid.roce_v2, !IsIpv4(gid.bytes)};
}

int CommonPrefixBits(const GidBytes& a, const GidBytes& b) {
  int bits = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    bits += std::countl_zero(static_cast<uint8_t>(a[i] ^ b[i]));
    if (a[i] != b[i]) break;
  }
  return bits;
}

std::vector<Gid> Candidates(const Nic& nic) {
  std::vector<Gid> gids = nic.Port()->gids;
  if (nic.chosen_gid >= 0) {
    std::erase_if(gids,
                  [&](const Gid& gid) { return gid.index != nic.chosen_gid; });
  } else if (nic.Port()->link_layer == LinkLayer::kInfiniBand &&
             !gids.empty()) {
    gids.resize(1);  // The port's own; the others are aliases.
  }
  return gids;
}

}  // namespace

bool NeedsGrh(const NicPort& port, const NicOptions& options) {
  return port.link_layer == LinkLayer::kEthernet || port.grh_required ||
         options.force_grh;
}

NicPath PathBetween(const EndpointRecord& local, const EndpointRecord& remote,
                    const NicOptions& options) {
  constexpr int kHopLimit = 255;
  NicPath path{.destination_lid = remote.lid,
               .service_level = options.service_level,
               .mtu = std::min(local.mtu, remote.mtu)};
  if (local.needs_grh || remote.needs_grh) {
    path.grh = {.destination = remote.gid.bytes,
                .source_index = local.gid.index,
                .hop_limit = kHopLimit,
                .traffic_class = options.traffic_class};
  }
  return path;
}

std::optional<std::pair<Gid, Gid>> ChooseGids(const Nic& a, const Nic& b) {
  std::vector<std::pair<Gid, Gid>> pairs;
  const std::vector<Gid> others = Candidates(b);
  for (const Gid& one : Candidates(a)) {
    for (const Gid& other : others) {
      if (ClassOf(one) == ClassOf(other)) pairs.emplace_back(one, other);
    }
  }
  if (pairs.empty()) return std::nullopt;
  return std::ranges::min(pairs, {}, [](const auto& pair) {
    const auto& [one, other] = pair;
    return std::tuple(ClassOf(one), -CommonPrefixBits(one.bytes, other.bytes),
                      one.index + other.index,
                      std::min(one.bytes, other.bytes));
  });
}

std::string ToString(const GidBytes& gid) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  const bool ipv4 = IsIpv4(gid);
  inet_ntop(ipv4 ? AF_INET : AF_INET6, gid.data() + (ipv4 ? kIpv4At : 0),
            text.data(), text.size());
  return text.data();
}

}  // namespace xbench
