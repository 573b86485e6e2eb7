// Values as bytes, for another process of the same build.

#ifndef XBENCH_EXECUTORS_WIRE_H_
#define XBENCH_EXECUTORS_WIRE_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "executors/options.h"
#include "topology/error.h"
#include "topology/topology.h"

namespace xbench {

// Lists the fields of a struct, beside it, so that it can be packed. A struct
// that gains a field no longer compiles until that is listed too.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define XBENCH_FIELDS(Type, ...)      \
  inline auto FieldsOf(Type& value) { \
    auto& [__VA_ARGS__] = value;      \
    return std::tie(__VA_ARGS__);     \
  }
// NOLINTEND(bugprone-macro-parentheses)

XBENCH_FIELDS(PcieHop, port, generation, width, max_generation, max_width, rate,
              emulated)
XBENCH_FIELDS(PcieLink, generation, width, max_generation, max_width, rate,
              bridges, hops, emulated, note)
XBENCH_FIELDS(NumaNode, id, model, cpus, cores, memory, cache, gpu_memory,
              socket)
XBENCH_FIELDS(Gpu, vendor, ordinal, name, architecture, address, uuid, driver,
              node, memory, cache, units, shared, xccs, engines, wave,
              memory_rate, pcie, host_link, host_rate, features, alias_of,
              serial, active_links, expected_links, c2c_links, partition,
              partitions, notes, hardware_queues, copy_habits)
XBENCH_FIELDS(NicAddress, interface, bytes, prefix_bits, accepts_local)
XBENCH_FIELDS(NicPort, number, state, layer, rate, mtu, lid, grh, max_message,
              gids, partition_keys, addresses, bond_members, connector)
XBENCH_FIELDS(GpuDirect, vendor, works, detail, no_data_direct)
XBENCH_FIELDS(UnreachedNic, rank, name)
XBENCH_FIELDS(Nic, name, address, uuid, driver, node, socket_nodes, pcie, fault,
              ports, queue_pairs, gpu_direct, port, gid, network, unreached,
              management_bridge, data_direct_path, provider, provider_address,
              software_provider)
XBENCH_FIELDS(NicSelection, filter, port, gid, provider)
XBENCH_FIELDS(OtherDevice, kind, index, name, node, facts, warning, details)
XBENCH_FIELDS(Omission, what, why)
XBENCH_FIELDS(CommLibrary, name, version, missing, variables, forces_grh)
XBENCH_FIELDS(Topology, host, planned, nodes, gpus, links, nics, quota,
              omissions, pod, no_fabric, ranks, others, libraries)
XBENCH_FIELDS(Transfer, sources, engine, device, destinations, bytes, count,
              sub_index, pace, laps, rank, piece_bytes)
XBENCH_FIELDS(GpuOptions, block_size, unroll, word_size, wave_order,
              block_order, non_temporal, warps, single_team, specialized,
              single_stream, bulk_block, bulk_shared, flag_stride, spin_limit,
              events, cu_mask, xcc_table, hsa_dma, sharing)
XBENCH_FIELDS(NicOptions, selection, chunk, poll_batch, relaxed, traffic_class,
              service_level, force_grh, partition_key, retry_seconds,
              probe_seconds)
XBENCH_FIELDS(StorageOptions, paths, transferbench_paths, overwrite,
              block_write, request_bytes, io, timed_sync, skip_register)
XBENCH_FIELDS(RunOptions, validation, validate_sources, warmups, sub_iterations,
              deadline, offset, block, huge_pages, fill, cpu, gpu, nic, storage,
              shmem_transport)

namespace wire {

using xbench::FieldsOf;

template <typename A, typename B>
auto FieldsOf(std::pair<A, B>& value) {
  return std::tie(value.first, value.second);
}

template <typename T>
struct Element {
  using Type = T::value_type;
};
template <typename Key, typename Value>
struct Element<std::map<Key, Value>> {
  using Type = std::pair<Key, Value>;
};

template <typename T>
concept Container = requires(T value) { value.size(); };
template <typename T>
concept Optional = requires(T value) { value.has_value(); };

// NOLINTBEGIN(misc-no-recursion): a topology holds its ranks' topologies.
template <typename T>
void Put(const T& value, std::string& bytes) {
  if constexpr (std::is_trivially_copyable_v<T> && !requires { value.first; }) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Container<T>) {
    Put(value.size(), bytes);
    for (const auto& element : value) Put(element, bytes);
  } else if constexpr (Optional<T>) {
    Put(value.has_value(), bytes);
    if (value) Put(*value, bytes);
  } else {
    std::apply([&](const auto&... fields) { (Put(fields, bytes), ...); },
               FieldsOf(const_cast<T&>(value)));
  }
}

template <typename T>
T Take(std::string_view& bytes) {
  T value{};
  if constexpr (std::is_trivially_copyable_v<T> && !requires { value.first; }) {
    if (bytes.size() < sizeof value)
      throw Error("a rank's message is cut short");
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    bytes.remove_prefix(sizeof value);
  } else if constexpr (Container<T>) {
    for (auto left = Take<size_t>(bytes); left > 0; --left) {
      value.insert(value.end(), Take<typename Element<T>::Type>(bytes));
    }
  } else if constexpr (Optional<T>) {
    if (Take<bool>(bytes)) value = Take<typename T::value_type>(bytes);
  } else {
    std::apply([&]<typename... Field>(
                   Field&... fields) { ((fields = Take<Field>(bytes)), ...); },
               FieldsOf(value));
  }
  return value;
}
// NOLINTEND(misc-no-recursion)

}  // namespace wire

template <typename T>
std::string Pack(const T& value) {
  std::string bytes;
  wire::Put(value, bytes);
  return bytes;
}

// Throws Error if `bytes` end too soon.
template <typename T>
T Unpack(std::string_view bytes) {
  return wire::Take<T>(bytes);
}

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_WIRE_H_
