#include "executors/shmem/environment.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "executors/host/comm_library.h"

namespace xbench {
namespace {

class EnvironmentBuilder {
 public:
  EnvironmentBuilder(const Topology& machine, const CommLibrary& library,
                     const RunOptions& options)
      : machine_(machine), library_(library), nic_(options.nic) {
    ChooseTransport(options.shmem_transport);
    if (transport_ == ShmemTransport::kPeer) return;
    if (transport_ == ShmemTransport::kLibfabric) {
      WithholdAll();
      return;
    }
    const bool ucx = transport_ == ShmemTransport::kUcx;
    if (nic_.service_level != 0) {
      Set(ucx ? "UCX_IB_SL" : "NVSHMEM_IB_SL",
          std::to_string(nic_.service_level));
    }
    HandOnGrh();
    HandOnClass(ucx ? "UCX_IB_TRAFFIC_CLASS" : "NVSHMEM_IB_TRAFFIC_CLASS");
  }

  ShmemEnvironment Finish() && { return std::move(result_); }

 private:
  std::optional<std::string> UsersValue(const std::string& name) const {
    for (const std::string& line : library_.variables) {
      if (line.starts_with(name + "=")) return line.substr(name.size() + 1);
    }
    return std::nullopt;
  }

  // NVSHMEM takes any value for "on" that does not begin like an "off".
  bool UserSwitchedOn(const std::string& name) const {
    const std::optional<std::string> value = UsersValue(name);
    return value && value->find_first_of("0nNfF") != 0;
  }

  void Set(const std::string& name, const std::string& value) {
    result_.variables[name] = value;
    const std::optional<std::string> own = UsersValue(name);
    if (!own || own == value) return;
    result_.warnings.push_back(
        fmt::format("{}={} has no effect: xbench's own setting makes it {}",
                    name, *own, value));
  }

  std::string_view Name() const {
    return ShmemTransportNames()[static_cast<size_t>(transport_)];
  }

  // A chosen transport is the only one that the library has, so that it cannot
  // fall back to another.
  void ChooseTransport(ShmemTransport chosen) {
    using enum ShmemTransport;
    transport_ = chosen;
    if (chosen != kAuto) {
      Set("NVSHMEM_DISABLE_P2P", chosen == kPeer ? "0" : "1");
      Set("NVSHMEM_IB_ENABLE_IBGDA", chosen == kIbgda ? "1" : "0");
      Set("NVSHMEM_REMOTE_TRANSPORT",
          chosen == kPeer || chosen == kIbgda ? "none" : std::string(Name()));
      return;
    }
    const std::string remote =
        UsersValue("NVSHMEM_REMOTE_TRANSPORT").value_or("ibrc");
    const auto is = [&](const char* word) {
      return strcasecmp(remote.c_str(), word) == 0;
    };
    transport_ = UserSwitchedOn("NVSHMEM_IB_ENABLE_IBGDA") ? kIbgda
                 : is("ibdevx")                            ? kIbDevx
                 : is("ucx")                               ? kUcx
                 : is("libfabric")                         ? kLibfabric
                                                           : kIbrc;
  }

  void WithholdAll() {
    for (const auto& [given, flag] :
         {std::pair(nic_.traffic_class != 0, "--nic-traffic-class"),
          std::pair(nic_.service_level != 0, "--nic-service-level"),
          std::pair(nic_.force_grh, "--nic-force-grh")}) {
      if (!given) continue;
      result_.warnings.push_back(fmt::format(
          "{} has no effect on NVSHMEM's {} transport, which has no such "
          "setting",
          flag, Name()));
    }
  }

  bool CanSendGrh() const {
    return transport_ == ShmemTransport::kUcx ||
           (library_.forces_grh && transport_ != ShmemTransport::kIbDevx);
  }

  void HandOnGrh() {
    const bool ucx = transport_ == ShmemTransport::kUcx;
    forced_ =
        CanSendGrh() &&
        (nic_.force_grh || (!ucx && UserSwitchedOn("NVSHMEM_IB_FORCE_GRH")));
    if (!nic_.force_grh) return;
    if (forced_) {
      return ucx ? Set("UCX_IB_IS_GLOBAL", "y")
                 : Set("NVSHMEM_IB_FORCE_GRH", "1");
    }
    result_.warnings.push_back(fmt::format(
        "--nic-force-grh has no effect on the {} transport of this NVSHMEM, "
        "which sends no global route header on InfiniBand",
        Name()));
  }

  // IBGDA and IBDevX write a class even into a path that has no global route
  // header, and the NIC then refuses the path. The library picks its own NIC,
  // so one such port is enough to withhold the class.
  void HandOnClass(const std::string& name) {
    const bool ours = nic_.traffic_class != 0;
    const std::string users = UsersValue(name).value_or("0");
    if (!ours && std::strtol(users.c_str(), nullptr, 0) == 0) return;
    std::vector<std::string> without_grh;
    bool some_have_grh = false;
    for (const Nic& nic : machine_.nics) {
      for (const NicPort& port : nic.ports) {
        if (!port.Active() || nic.management_bridge) continue;
        if (port.link_layer != LinkLayer::kInfiniBand || forced_ ||
            (port.grh_required && CanSendGrh())) {
          some_have_grh = true;
        } else if (std::ranges::count(without_grh, nic.name) == 0) {
          without_grh.push_back(nic.name);
        }
      }
    }
    const bool fails = transport_ == ShmemTransport::kIbgda ||
                       transport_ == ShmemTransport::kIbDevx;
    const bool withheld = !without_grh.empty() && (fails || !some_have_grh);
    if (withheld) {
      if (UsersValue(name)) result_.variables[name] = "0";
    } else if (ours) {
      Set(name, std::to_string(nic_.traffic_class));
    }
    if (without_grh.empty()) return;
    result_.warnings.push_back(fmt::format(
        "{} {} NVSHMEM's {} transport: InfiniBand ({}) carries it only in a "
        "global route header; {}",
        ours ? "--nic-traffic-class" : name,
        withheld ? "is withheld from" : "holds only for the other ports of",
        Name(), fmt::join(without_grh, ", "),
        CanSendGrh() ? "add --nic-force-grh"
                     : "this transport of this NVSHMEM sends none"));
  }

  const Topology& machine_;
  const CommLibrary& library_;
  const NicOptions& nic_;
  ShmemTransport transport_ = ShmemTransport::kAuto;  // Between hosts.
  bool forced_ = false;  // Every path has a global route header.
  ShmemEnvironment result_;
};

}  // namespace

ShmemEnvironment ShmemEnvironmentFor(const Topology& machine,
                                     const CommLibrary& library,
                                     const RunOptions& options) {
  return EnvironmentBuilder(machine, library, options).Finish();
}

}  // namespace xbench
