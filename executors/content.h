// What a buffer should hold, as a function of position. The functions are
// constexpr so that the host and the GPU kernels share them.

#ifndef XBENCH_EXECUTORS_CONTENT_H_
#define XBENCH_EXECUTORS_CONTENT_H_

#include <array>
#include <bit>
#include <cstdint>

namespace xbench {

// The user's choice of source data. By default it is random.
struct FillStyle {
  static constexpr int kMaxTileBytes = 64;

  // If `tile_bytes` is not 0, every source repeats that many bytes of `tile`.
  std::array<uint8_t, kMaxTileBytes> tile{};
  int tile_bytes = 0;
  // Percentages of the 64-byte lines of random data in which the upper half of
  // every 2, 4, 8 and 64 bytes is zero.
  std::array<uint8_t, 4> zeroed_percent{};

  constexpr bool Compressible() const {
    return zeroed_percent[0] + zeroed_percent[1] + zeroed_percent[2] +
               zeroed_percent[3] >
           0;
  }
  bool operator==(const FillStyle&) const = default;
};

// The further parameters of Content::Kind::kMembers.
struct MemberPieces {
  uint32_t salt = 0;  // Differs between communicators.
  // A power of two. A member's words are whole numbers from 1 to twice this.
  uint32_t span = 1;
  uint32_t pieces = 1;  // What lies beyond them keeps its poison.
  uint64_t piece_words = UINT64_MAX;
  uint64_t first_word = 0;  // Of the members' input, at the start of a piece.
};

struct Content {
  enum class Kind {
    kConstant,  // Every word is `key`.
    kSum,       // The float sum of the sources `key` to `key + terms - 1`.
    kRamp,      // What an executor writes when it has no source.
    kChain,     // Each of `nodes` nodes holds the number of the next.
    // A collective's buffer. Piece p is the sum of the inputs of the `terms`
    // members from `key + p` on.
    kMembers,
  };

  Kind kind = Kind::kConstant;
  uint32_t key = 0;
  int terms = 1;
  uint32_t nodes = 1;
  FillStyle style;
  // If not 0, the first `pieces` pieces of a kSum have changed places, as
  // SourcePiece says.
  uint32_t pieces = 0;
  uint32_t piece_words = 0;
  MemberPieces members;
};

// A NaN, which no sum of random sources can be.
inline constexpr uint32_t kPoison = 0x7FC0DEAD;
inline constexpr uint32_t kRampStep = 0x9E3779B1;
// Two cache lines, so that fetching a line's neighbour does not help a chase.
inline constexpr uint32_t kChainNodeWords = 32;

constexpr uint32_t Scramble(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x85EBCA6B;
  x = (x ^ (x >> 13)) * 0xC2B2AE35;
  return x ^ (x >> 16);
}

// Differs for every source, and for each 2^32 words within one.
constexpr uint32_t SourceSalt(uint32_t source, uint64_t index) {
  return Scramble(source + 1 + (static_cast<uint32_t>(index >> 32) << 24));
}

// A float of magnitude 2^-7 to 2. Sums of these are never NaN or subnormal, so
// every device that adds them in order gets the same bits.
constexpr uint32_t RandomWord(uint32_t salt, uint32_t index) {
  return (Scramble((index * kRampStep) ^ salt) & 0x83FFFFFF) | 0x3C000000;
}

constexpr uint32_t RampWord(uint32_t key, uint64_t index) {
  return key + static_cast<uint32_t>(index) * kRampStep;
}

constexpr uint32_t AddWords(uint32_t a, uint32_t b) {
  return std::bit_cast<uint32_t>(std::bit_cast<float>(a) +
                                 std::bit_cast<float>(b));
}

constexpr uint32_t SourceWord(const FillStyle& style, uint32_t source,
                              uint64_t index) {
  uint32_t word = 0;
  if (style.tile_bytes > 0) {
    for (unsigned byte = 0; byte < 4; ++byte) {
      word |= uint32_t{style.tile[(index * 4 + byte) % style.tile_bytes]}
              << (8 * byte);
    }
    return word;
  }
  const uint32_t salt = SourceSalt(source, index);
  word = RandomWord(salt, static_cast<uint32_t>(index));
  if (!style.Compressible()) return word;
  int draw = static_cast<int>(
      Scramble(static_cast<uint32_t>(index / 16) ^ ~salt) % 100);
  draw -= style.zeroed_percent[0];
  if (draw < 0) return word & 0x00FF00FF;
  draw -= style.zeroed_percent[1];
  if (draw < 0) return word & 0x0000FFFF;
  draw -= style.zeroed_percent[2];
  if (draw < 0) return index % 2 == 0 ? word : 0;
  if (draw < style.zeroed_percent[3]) return index % 16 < 8 ? word : 0;
  return word;
}

// One cycle through all of 0 to `nodes` - 1, in an order that no prefetcher
// follows: a full-period generator modulo a power of two, whose values beyond
// `nodes` are passed over.
constexpr uint32_t NextNode(uint32_t node, uint32_t nodes) {
  uint32_t mask = nodes - 1;
  for (unsigned shift = 1; shift < 32; shift *= 2) mask |= mask >> shift;
  do {
    node = (node * 0xADB4A92D + 0x3C6EF35F) & mask;
  } while (node >= nodes);
  return node;
}

// A permutation of 0 to `count` - 1 for each `seed`. Every step can be undone
// modulo a power of two, and values beyond `count` are passed over.
constexpr uint32_t Permute(uint32_t index, uint32_t count, uint32_t seed) {
  unsigned bits = 1;
  while (bits < 32 && (count - 1) >> bits != 0) ++bits;
  const uint32_t mask = ~0U >> (32 - bits);
  do {
    for (uint32_t round = 0; round < 3; ++round) {
      index = (index * 0x2C1B3C6D + Scramble(seed + round)) & mask;
      index ^= index >> ((bits + 1) / 2);
    }
  } while (index >= count);
  return index;
}

// A scatter's `turn`th move fills this piece of the destination,
constexpr uint32_t DestinationPiece(uint32_t turn, uint32_t pieces) {
  return Permute(turn, pieces, 0x100);
}
// and that piece comes from this one of the source.
constexpr uint32_t SourcePiece(uint32_t destination, uint32_t pieces) {
  // So few might all stay in place by chance.
  if (pieces <= 4) return (destination + 1) % pieces;
  return Permute(destination, pieces, 0x200);
}

// Where word `index` of `content` was before its pieces changed places.
constexpr uint64_t IndexInSource(const Content& content, uint64_t index) {
  if (index >= uint64_t{content.pieces} * content.piece_words) return index;
  const auto piece = static_cast<uint32_t>(index / content.piece_words);
  return uint64_t{SourcePiece(piece, content.pieces)} * content.piece_words +
         index % content.piece_words;
}

// A member's input is a whole number that depends on the position, plus one
// that steps on from member to member. So a sum of any length has a closed
// form, and while it stays within 2^24, floats add it exactly in any order.
constexpr uint32_t MembersWord(const Content& content, uint64_t index) {
  const MemberPieces& of = content.members;
  const uint64_t piece = index < of.piece_words ? 0 : index / of.piece_words;
  if (piece >= of.pieces) return kPoison;
  const uint64_t position = of.first_word + index - piece * of.piece_words;
  const uint32_t noise =
      Scramble((static_cast<uint32_t>(position) * kRampStep) ^
               SourceSalt(of.salt, position));
  const uint32_t mask = of.span - 1;
  const uint32_t start =
      (Scramble(noise) + content.key + static_cast<uint32_t>(piece)) & mask;
  // The sum of the first `count` steps from 0, which wrap at `span`.
  const auto steps = [&](uint64_t count) {
    const uint64_t rest = count & mask;
    return ((count - rest) * mask + rest * (rest - 1)) / 2;
  };
  const auto terms = static_cast<uint64_t>(content.terms);
  const uint64_t sum =
      terms * (1 + (noise & mask)) + steps(start + terms) - steps(start);
  return std::bit_cast<uint32_t>(
      static_cast<float>(static_cast<uint32_t>(sum)));
}

constexpr uint32_t WordAt(const Content& content, uint64_t index) {
  switch (content.kind) {
    case Content::Kind::kConstant:
      return content.key;
    case Content::Kind::kRamp:
      return RampWord(content.key, index);
    case Content::Kind::kChain: {
      const uint64_t node = index / kChainNodeWords;
      return index % kChainNodeWords == 0 && node < content.nodes
                 ? NextNode(static_cast<uint32_t>(node), content.nodes)
                 : 0;
    }
    case Content::Kind::kMembers:
      return MembersWord(content, index);
    case Content::Kind::kSum:
      break;
  }
  index = IndexInSource(content, index);
  uint32_t sum = SourceWord(content.style, content.key, index);
  for (int term = 1; term < content.terms; ++term) {
    sum = AddWords(sum, SourceWord(content.style, content.key + term, index));
  }
  return sum;
}

// The first word of a buffer that is not what it should be.
struct Mismatch {
  uint64_t index = 0;
  uint32_t actual = 0;
};

}  // namespace xbench

#endif  // XBENCH_EXECUTORS_CONTENT_H_
