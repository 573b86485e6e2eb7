#include "executors/run/validator.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "executors/executor.h"
#include "executors/memory/space.h"
#include "executors/wrong_data.h"

namespace xbench {
namespace {

bool IsOwn(const Buffer& buffer) {
  return buffer.block != nullptr && !buffer.block->imported &&
         !buffer.block->foreign;
}

bool IsForeign(const Buffer& buffer) {
  return buffer.block != nullptr && buffer.block->foreign;
}

void Fill(Machine& machine, const Buffer& buffer, const Content& content) {
  SpaceOf(buffer.place().kind).Fill(machine, buffer, content);
}

std::optional<Mismatch> Compare(Machine& machine, const Buffer& buffer,
                                const Content& content) {
  return SpaceOf(buffer.place().kind).Compare(machine, buffer, content);
}

Content Constant(uint32_t word) {
  return {.kind = Content::Kind::kConstant, .key = word};
}

// The first word of each guard, counted from the buffer's own.
std::array<int64_t, 2> GuardsOf(const Buffer& buffer) {
  return {-int64_t{kGuardWords}, static_cast<int64_t>(buffer.count)};
}

Buffer GuardAt(Buffer buffer, int64_t word) {
  if (buffer.words != nullptr) buffer.words += word;
  buffer.offset += word * kWordBytes;
  buffer.count = kGuardWords;
  return buffer;
}

// They differ, so that a copy that runs over the end of both buffers shows.
constexpr uint32_t kSourceGuard = 0x4B1D5AFE;
constexpr uint32_t kDestinationGuard = 0x7FC0FACE;

uint32_t ChainNodes(const BoundTransfer& bound) {
  return static_cast<uint32_t>(bound.words() / kChainNodeWords);
}

[[noreturn]] void Fail(const BoundTransfer& bound, const std::string& what) {
  throw WrongData(
      fmt::format("wrong data in {}: {}", ToString(bound.transfer), what),
      bound.position);
}

}  // namespace

uint32_t RampKeyFor(int position) { return Scramble(~position); }

bool IsRead(const Transfer& transfer) {
  return MovesData(transfer.engine) && transfer.destinations.empty();
}

Content Validator::SourceContent(const BoundTransfer& bound,
                                 size_t source) const {
  if (bound.contents.contains(source)) return bound.contents.at(source);
  if (IsChase(bound.transfer.engine)) {
    return {.kind = Content::Kind::kChain, .nodes = ChainNodes(bound)};
  }
  return {.kind = Content::Kind::kSum,
          .key = static_cast<uint32_t>(bound.position * kMaxBuffers + source),
          .style = style_};
}

Content Validator::ResultContent(const BoundTransfer& bound) const {
  const auto given = bound.contents.find(bound.sources.size());
  if (given != bound.contents.end()) return given->second;
  return ExecutorOf(bound.transfer).ResultOf(bound, SourceContent(bound, 0));
}

void Validator::FillBuffers() {
  for (const BoundTransfer& bound : transfers_) {
    for (size_t i = 0; i < bound.sources.size(); ++i) {
      if (!IsOwn(bound.sources[i])) continue;
      Fill(machine_, bound.sources[i], SourceContent(bound, i));
      for (const int64_t guard : GuardsOf(bound.sources[i])) {
        Fill(machine_, GuardAt(bound.sources[i], guard),
             Constant(kSourceGuard));
      }
    }
    for (const Buffer& destination : bound.destinations) {
      if (!IsOwn(destination)) continue;
      // The others are poisoned by Reset, after the warm-up.
      if (!MovesData(bound.transfer.engine)) {
        Fill(machine_, destination, Constant(kPoison));
      }
      for (const int64_t guard : GuardsOf(destination)) {
        Fill(machine_, GuardAt(destination, guard),
             Constant(kDestinationGuard));
      }
    }
  }
}

void Validator::CheckSources() {
  for (const BoundTransfer& bound : transfers_) {
    for (size_t i = 0; i < bound.sources.size(); ++i) {
      if (!IsOwn(bound.sources[i])) continue;
      CheckBuffer(bound, bound.sources[i], "source", SourceContent(bound, i));
    }
  }
}

void Validator::Reset(const std::map<int, uint32_t>& checksums) {
  at_reset_ = checksums;
  for (const BoundTransfer& bound : transfers_) {
    if (!MovesData(bound.transfer.engine)) continue;
    for (const Buffer& destination : bound.destinations) {
      if (IsOwn(destination)) Fill(machine_, destination, Constant(kPoison));
    }
  }
}

void Validator::CheckDestinations() {
  for (const BoundTransfer& bound : transfers_) {
    for (size_t i = 0; i < bound.destinations.size(); ++i) {
      if (!IsOwn(bound.destinations[i])) continue;
      if (MovesData(bound.transfer.engine) &&
          std::ranges::none_of(bound.sources, IsForeign)) {
        CheckBuffer(bound, bound.destinations[i], "destination",
                    ResultContent(bound));
      }
      CheckGuards(bound, i);
    }
  }
}

void Validator::CheckChecksums(const std::map<int, uint32_t>& checksums,
                               int64_t repeats) {
  std::map<int, int64_t> each;
  for (const BoundTransfer& bound : transfers_) each[bound.position] = repeats;
  CheckChecksums(checksums, each);
}

void Validator::CheckChecksums(const std::map<int, uint32_t>& checksums,
                               const std::map<int, int64_t>& repeats) {
  for (const BoundTransfer& bound : transfers_) {
    const bool read = IsRead(bound.transfer);
    if (bound.transfer.rank != rank_) continue;
    if (!read && !IsChase(bound.transfer.engine)) continue;
    const auto counted = repeats.find(bound.position);
    const int64_t count = counted == repeats.end() ? 0 : counted->second;
    const uint32_t expected = ExpectedChecksum(bound, count);
    const uint32_t actual = checksums.at(bound.position);
    if (actual != expected) {
      Fail(bound,
           fmt::format("after {} {}, expected {:#010x}, found {:#010x}", count,
                       read ? "reads the checksum is wrong"
                            : "loads the chase went astray",
                       expected, actual));
    }
  }
}

void Validator::CheckBuffer(const BoundTransfer& bound, const Buffer& buffer,
                            const char* role, const Content& content) {
  const std::optional<Mismatch> wrong = Compare(machine_, buffer, content);
  if (!wrong) return;
  Fail(bound,
       fmt::format("{} {} at byte {}: expected {:#010x}, found {:#010x}{}",
                   role, ToString(buffer.place()), wrong->index * kWordBytes,
                   WordAt(content, wrong->index), wrong->actual,
                   wrong->actual == kPoison ? " (never written)" : ""));
}

void Validator::CheckGuards(const BoundTransfer& bound, size_t destination) {
  const Buffer& buffer = bound.destinations[destination];
  for (const int64_t guard : GuardsOf(buffer)) {
    const auto wrong =
        Compare(machine_, GuardAt(buffer, guard), Constant(kDestinationGuard));
    if (!wrong) continue;
    const int64_t word = guard + static_cast<int64_t>(wrong->index);
    Fail(bound,
         fmt::format("destination {} was overrun at byte {}: expected "
                     "{:#010x}, found {:#010x}",
                     ToString(buffer.place()), word * int64_t{kWordBytes},
                     kDestinationGuard, wrong->actual));
  }
}

uint32_t Validator::ExpectedChecksum(const BoundTransfer& bound,
                                     int64_t repeats) {
  if (IsChase(bound.transfer.engine)) {
    uint32_t node = at_reset_.at(bound.position);
    const uint32_t nodes = ChainNodes(bound);
    for (int64_t i = repeats % nodes; i > 0; --i) node = NextNode(node, nodes);
    return node;
  }
  if (!read_once_.contains(bound.position)) {
    Place place = bound.transfer.sources.front();
    // Another rank's memory is mapped for the device that reads it.
    if (place.rank != rank_) place.index = bound.transfer.device;
    read_once_[bound.position] =
        SpaceOf(place.kind)
            .Checksum(machine_, place, bound.words(), ResultContent(bound));
  }
  return read_once_[bound.position] * static_cast<uint32_t>(repeats);
}

}  // namespace xbench
