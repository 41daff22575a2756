// Stand-ins for CXXRTL's registers and memories, for designs that settle in one pass.
// CXXRTL's own find out whether anything changed, and that costs as much as all the logic.
#include <cxxrtl/cxxrtl.h>

template <size_t Bits>
struct quick_wire : cxxrtl::wire<Bits> {
    using cxxrtl::wire<Bits>::wire;

    template <class Observer>
    CXXRTL_ALWAYS_INLINE bool commit(Observer &) {
        this->curr = this->next;
        return false;
    }
};

// Amaranth's write ports have no priorities, so writes stay in the order that they come in.
template <size_t Width>
struct quick_memory : cxxrtl::memory<Width> {
    using cxxrtl::memory<Width>::memory;
    using Word = cxxrtl::value<Width>;

    CXXRTL_ALWAYS_INLINE void update(size_t index, const Word &word, const Word &mask, int) {
        if (mask) this->write_queue.push_back({index, word, mask, 0});
    }

    template <class Observer>
    CXXRTL_ALWAYS_INLINE bool commit(Observer &) {
        for (const auto &write : this->write_queue)
            this->data[write.index] = this->data[write.index].update(write.val, write.mask);
        this->write_queue.clear();
        return false;
    }
};
