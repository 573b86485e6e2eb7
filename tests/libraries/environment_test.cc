// Which of our settings reach NVSHMEM.

#include "executors/shmem/environment.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace xbench {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Key;
using testing::Not;
using testing::Pair;

class ShmemEnvironmentTest : public testing::Test {
 protected:
  static constexpr const char* kClass = "NVSHMEM_IB_TRAFFIC_CLASS";

  void AddNic(LinkLayer layer, const std::string& state = "active") {
    machine_.nics.push_back(
        {.name = "mlx5_" + std::to_string(machine_.nics.size()),
         .ports = {{.state = state, .link_layer = layer}}});
  }

  ShmemEnvironment For(ShmemTransport transport) {
    options_.shmem_transport = transport;
    return ShmemEnvironmentFor(machine_, library_, options_);
  }

  Topology machine_;
  CommLibrary library_;
  RunOptions options_{.nic = {.traffic_class = 104, .service_level = 3}};
};

TEST_F(ShmemEnvironmentTest, InfiniBandWithoutAGrhGetsNoClassAndAWarning) {
  using enum ShmemTransport;
  AddNic(LinkLayer::kInfiniBand);
  for (const ShmemTransport each : {kAuto, kIbrc, kIbDevx, kIbgda}) {
    const ShmemEnvironment given = For(each);
    EXPECT_THAT(given.variables, Not(Contains(Key(kClass))));
    EXPECT_THAT(given.variables, Contains(Pair("NVSHMEM_IB_SL", "3")));
    EXPECT_THAT(given.warnings,
                ElementsAre(HasSubstr("--nic-traffic-class is withheld")));
  }
}

TEST_F(ShmemEnvironmentTest, RoceGetsTheClass) {
  AddNic(LinkLayer::kEthernet);
  AddNic(LinkLayer::kInfiniBand, "down");
  const ShmemEnvironment given = For(ShmemTransport::kIbgda);
  EXPECT_THAT(given.variables, Contains(Pair(kClass, "104")));
  EXPECT_THAT(given.warnings, IsEmpty());
}

TEST_F(ShmemEnvironmentTest, OneInfiniBandPortWithholdsItOnlyWhereItWouldFail) {
  AddNic(LinkLayer::kEthernet);
  AddNic(LinkLayer::kInfiniBand);
  EXPECT_THAT(For(ShmemTransport::kIbgda).variables,
              Not(Contains(Key(kClass))));
  const ShmemEnvironment given = For(ShmemTransport::kIbrc);
  EXPECT_THAT(given.variables, Contains(Pair(kClass, "104")));
  EXPECT_THAT(given.warnings, ElementsAre(HasSubstr("(mlx5_1)")));
}

TEST_F(ShmemEnvironmentTest, AForcedGrhCountsOnlyIfTheLibraryCanSendOne) {
  AddNic(LinkLayer::kInfiniBand);
  options_.nic.force_grh = true;
  const ShmemEnvironment old = For(ShmemTransport::kIbgda);
  EXPECT_THAT(old.variables, Not(Contains(Key(kClass))));
  EXPECT_THAT(old.warnings,
              ElementsAre(HasSubstr("--nic-force-grh has no effect"),
                          HasSubstr("is withheld")));

  library_.forces_grh = true;
  const ShmemEnvironment given = For(ShmemTransport::kIbgda);
  EXPECT_THAT(given.variables, Contains(Pair(kClass, "104")));
  EXPECT_THAT(given.variables, Contains(Pair("NVSHMEM_IB_FORCE_GRH", "1")));
  EXPECT_THAT(given.warnings, IsEmpty());
  EXPECT_THAT(For(ShmemTransport::kIbDevx).variables,
              Not(Contains(Key(kClass))));
}

TEST_F(ShmemEnvironmentTest, TheRuleHoldsForTheUsersOwnVariablesToo) {
  AddNic(LinkLayer::kEthernet);
  AddNic(LinkLayer::kInfiniBand);
  options_.nic = {};
  library_.variables = {"NVSHMEM_IB_ENABLE_IBGDA=true",
                        "NVSHMEM_IB_TRAFFIC_CLASS=96"};
  const ShmemEnvironment given = For(ShmemTransport::kAuto);
  EXPECT_THAT(given.variables, ElementsAre(Pair(kClass, "0")));
  EXPECT_THAT(given.warnings,
              ElementsAre(HasSubstr("NVSHMEM_IB_TRAFFIC_CLASS is withheld")));
}

TEST_F(ShmemEnvironmentTest, UcxHasItsOwnVariablesAndLibfabricNone) {
  AddNic(LinkLayer::kInfiniBand);
  options_.nic.force_grh = true;
  EXPECT_THAT(
      For(ShmemTransport::kUcx).variables,
      IsSupersetOf({Pair("UCX_IB_TRAFFIC_CLASS", "104"), Pair("UCX_IB_SL", "3"),
                    Pair("UCX_IB_IS_GLOBAL", "y")}));
  EXPECT_EQ(For(ShmemTransport::kLibfabric).warnings.size(), 3U);
}

TEST_F(ShmemEnvironmentTest, AChosenTransportIsTheOnlyOne) {
  options_.nic = {};
  library_.variables = {"NVSHMEM_REMOTE_TRANSPORT=ucx"};
  const ShmemEnvironment given = For(ShmemTransport::kIbgda);
  EXPECT_THAT(given.variables,
              ElementsAre(Pair("NVSHMEM_DISABLE_P2P", "1"),
                          Pair("NVSHMEM_IB_ENABLE_IBGDA", "1"),
                          Pair("NVSHMEM_REMOTE_TRANSPORT", "none")));
  EXPECT_THAT(given.warnings,
              ElementsAre(HasSubstr("NVSHMEM_REMOTE_TRANSPORT=ucx has no")));
  EXPECT_THAT(For(ShmemTransport::kAuto).variables, IsEmpty());
}

}  // namespace
}  // namespace xbench
