// The memories of all nodes. A memory is only ever given words that hold its own node's number.
#include <cstdint>
#include <unordered_map>

namespace {
// By node, and then by the number of a 64-bit word.
std::unordered_map<uint32_t, uint64_t> memories[1024];
}  // namespace

// Makes one transfer, and returns the data on its byte lanes.
extern "C" long long multiplus_move(long long word, int beat, long long data) {
    const unsigned bytes = 1u << (word >> 40 & 7);
    const uint32_t offset = (word & 0x3ffffff & ~(bytes - 1)) + 8 * beat;
    const uint64_t lanes = bytes >= 8 ? ~0ull : ~(~0ull >> 8 * bytes) >> 8 * (offset % 8);
    auto& memory = memories[word >> 26 & 1023];
    if (word >> 36 & 1) {
        const auto found = memory.find(offset / 8);
        return found == memory.end() ? 0 : found->second & lanes;
    }
    uint64_t& stored = memory[offset / 8];
    stored = (stored & ~lanes) | (data & lanes);
    return data & lanes;
}
