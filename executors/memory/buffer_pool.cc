#include "executors/memory/buffer_pool.h"

#include <algorithm>

#include "executors/memory/space.h"

namespace xbench {

template <typename Make>
std::unique_ptr<Block> BufferPool::MakingRoom(Make make) {
  try {
    return make();
  } catch (const OutOfMemory&) {
    if (idle_.empty()) throw;
    idle_.clear();
    return make();
  }
}

std::unique_ptr<Block> BufferPool::Take(Place place, uint64_t bytes,
                                        bool huge_pages) {
  const auto same_kind = [&](const std::unique_ptr<Block>& block) {
    return block->place == place && block->huge_pages == huge_pages;
  };
  // The smallest that fits, and of those one that is pinned already.
  auto best = idle_.end();
  const auto rank = [](const Block& block) {
    return std::pair(block.bytes, block.pins.empty());
  };
  for (auto at = idle_.begin(); at != idle_.end(); ++at) {
    if (same_kind(*at) && (*at)->bytes >= bytes &&
        (best == idle_.end() || rank(**at) < rank(**best))) {
      best = at;
    }
  }
  if (best != idle_.end()) {
    std::unique_ptr<Block> block = std::move(*best);
    idle_.erase(best);
    return block;
  }
  std::erase_if(idle_, same_kind);  // The new block will serve for these too.
  return MakingRoom([&] { return Allocate(place, bytes, huge_pages); });
}

std::unique_ptr<Block> BufferPool::TakeShared(Place place, uint64_t bytes,
                                              GpuSharing how) {
  return MakingRoom([&] {
    auto block = std::make_unique<Block>(Block{place, bytes});
    SpaceOf(place.kind).AllocateShared(machine_, how, *block);
    return block;
  });
}

void BufferPool::Return(std::unique_ptr<Block> block) {
  if (block->handle.empty() && !block->single_use)
    idle_.push_back(std::move(block));
}

void BufferPool::Trim() {
  constexpr int kIdlePerPlace = 4;
  std::map<Place, int> counts;
  for (const auto& block : idle_) ++counts[block->place];
  for (auto& block : idle_) {
    if (counts[block->place]-- > kIdlePerPlace) block.reset();
  }
  std::erase(idle_, nullptr);
}

std::unique_ptr<Block> BufferPool::Allocate(Place place, uint64_t bytes,
                                            bool huge_pages) {
  auto block = std::make_unique<Block>();
  block->place = place;
  block->bytes = bytes;
  block->huge_pages = huge_pages;
  SpaceOf(place.kind).Allocate(machine_, *block);
  return block;
}

}  // namespace xbench
