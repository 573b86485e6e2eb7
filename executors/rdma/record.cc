#include "executors/rdma/record.h"

#include "topology/error.h"

namespace xbench {
namespace {

// All but the queue pairs, which follow these to the end of the bytes.
template <typename Visit>
void VisitFields(EndpointRecord& record, Visit visit) {
  const auto all = [&](auto&... fields) { (visit(fields), ...); };
  all(record.lid, record.gid.index, record.gid.bytes, record.gid.roce_v2,
      record.needs_grh, record.mtu, record.max_message_bytes,
      record.reads_served, record.first_packet, record.address, record.key,
      record.last_word);
}

}  // namespace

std::string PackRecord(EndpointRecord record) {
  std::string bytes;
  const auto put = [&](const auto& field) {
    bytes.append(reinterpret_cast<const char*>(&field), sizeof(field));
  };
  VisitFields(record, put);
  for (const uint32_t number : record.queue_pairs) put(number);
  return bytes;
}

EndpointRecord UnpackRecord(std::string_view bytes) {
  const auto take = [&](auto& field) {
    if (bytes.size() < sizeof(field)) {
      throw Error(
          "the other end's RDMA record is cut short; run the same build of "
          "xbench at both ends");
    }
    bytes.copy(reinterpret_cast<char*>(&field), sizeof(field));
    bytes.remove_prefix(sizeof(field));
  };
  EndpointRecord record;
  VisitFields(record, take);
  while (!bytes.empty()) take(record.queue_pairs.emplace_back());
  return record;
}

}  // namespace xbench
