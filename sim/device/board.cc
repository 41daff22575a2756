// Clocks a Shell, with a flash, an I2S microphone and a UART on its pins. These follow the
// protocols clock by clock; bench.v has the parts' timing.
#include <cstdint>
#include <deque>

#include "design.cc"

#define EXPORT extern "C" __attribute__((visibility("default")))

struct Flash {
    bool awake = false;
    uint32_t command = 0, count = 0;

    // Returns the data pin. `image` lies at `offset`, and the rest is blank.
    bool clock(bool select, bool sck, bool copi, const uint8_t *image, uint32_t size, uint32_t offset) {
        if (!select) {
            awake |= count == 8 && (command & 0xFF) == 0xAB;
            count = 0;
        } else if (sck && count++ < 32) {
            command = command << 1 | copi;
        }
        if (!awake || count < 32 || command >> 24 != 0x03) return true;
        const uint32_t at = (command & 0xFFFFFF) + (count - 32) / 8 - offset;
        return at >= size || image[at] >> (7 - count % 8) & 1;
    }
};

struct Microphone {
    bool was_sck = false, was_ws = true, sd = false;
    uint32_t word = 0;

    bool clock(bool sck, bool ws, int16_t sample) {
        if (sck && !was_sck) {
            word = was_ws && !ws ? uint32_t(sample) << 16 : word << 1;
            sd = word >> 31;
            was_ws = ws;
        }
        was_sck = sck;
        return sd;
    }
};

struct Uart {  // four clocks to a bit
    std::deque<uint8_t> waiting;
    uint32_t sending = 0, sent = 40, heard = 0, age = 0;

    bool send() {
        if (sent == 40 && !waiting.empty()) {
            sending = 1 << 9 | waiting.front() << 1;
            waiting.pop_front();
            sent = 0;
        }
        return sent == 40 || sending >> sent++ / 4 & 1;
    }

    void receive(bool tx, uint8_t *&out) {
        if (!age && tx) return;
        if (++age % 4 == 2) heard = heard >> 1 | tx << 9;
        if (age == 38) *out++ = heard >> 1, age = 0;
    }
};

struct Board {
    cxxrtl_design::p_top top;
    Flash flash;
    Microphone microphone;
    Uart uart;
};

EXPORT Board *create() {
    auto *b = new Board;
    b->top.p_rx.set(true);
    return b;
}

EXPORT void destroy(Board *b) { delete b; }

// Whether one pass settles the logic, which `run` relies on.
EXPORT bool one_pass() { return cxxrtl_design::p_top{}.eval(); }

EXPORT void write_uart(Board *b, const uint8_t *bytes, int count) {
    b->uart.waiting.insert(b->uart.waiting.end(), bytes, bytes + count);
}

// Runs a period of 256 clocks for each sample, and returns the number of bytes put in `out`.
// `lights` gets the lamps, then green, red and the alert pin.
EXPORT int run(Board *b, const int16_t *sound, int samples, const uint8_t *image, int size,
               int offset, uint8_t *out, uint8_t *lights) {
    auto &t = b->top;
    uint8_t *end = out;
    for (int clock = 0; clock < 256 * samples; clock++) {
        t.eval();
        t.p_flash__cipo.set(b->flash.clock(t.p_flash__select.get<bool>(), t.p_flash__sck.get<bool>(),
                                           t.p_flash__copi.get<bool>(), image, size, offset));
        t.p_mic__sd.set(b->microphone.clock(t.p_mic__sck.get<bool>(), t.p_mic__ws.get<bool>(),
                                            sound[clock / 256]));
        t.p_rx.set(b->uart.send());
        b->uart.receive(t.p_tx.get<bool>(), end);
        t.commit();
    }
    lights[0] = t.p_lamps.get<uint8_t>();
    lights[1] = t.p_green.get<bool>();
    lights[2] = t.p_red.get<bool>();
    lights[3] = t.p_alert.get<bool>();
    return end - out;
}
