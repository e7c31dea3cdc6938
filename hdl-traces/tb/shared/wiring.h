// Joins clusters and networks that were Verilated apart, as rtl/multiplus_machine.v joins them.
//
// Verilator compiles each instance of a module afresh, which for 128 clusters is two million lines.
// Built this way, all clusters run one body of code. It is exact, since every output is a register's.
#pragma once

#include <cstdint>
#include <cstring>

// A port of any width, as little-endian bytes.
template <typename Port>
uint8_t* bytes_of(Port& port) {
    return reinterpret_cast<uint8_t*>(&port);
}

// A packet of 9 wires lies within two bytes.
template <typename Port>
unsigned get_packet(Port& vector, int port) {
    uint16_t pair;
    std::memcpy(&pair, bytes_of(vector) + 9 * port / 8, 2);
    return pair >> port % 8 & 0x1ff;
}

template <typename Port>
void set_packet(Port& vector, int port, unsigned wires) {
    uint16_t pair;
    std::memcpy(&pair, bytes_of(vector) + 9 * port / 8, 2);
    pair = (pair & ~(0x1ff << port % 8)) | wires << port % 8;
    std::memcpy(bytes_of(vector) + 9 * port / 8, &pair, 2);
}

// Copies the outputs of one network, and of the clusters on it, to each other's inputs.
// `ports` is at least 8. Those without a cluster offer nothing, and are ready.
template <typename Clusters, typename Network>
void join(Clusters& clusters, Network& network, int side, int ports) {
    const unsigned other_wire = 2 >> side, other_packet = side ? 0x1ff : 0x1ff << 9;
    std::memset(bytes_of(network.in_valid), 0, ports / 8);
    std::memset(bytes_of(network.out_ready), 0xff, ports / 8);
    int port = 0;
    for (auto& cluster : clusters) {
        const int byte = port / 8, bit = port % 8;
        bytes_of(network.in_valid)[byte] |= (cluster.tx_valid >> side & 1) << bit;
        bytes_of(network.out_ready)[byte] ^= (~cluster.rx_ready >> side & 1) << bit;
        set_packet(network.in_data, port, cluster.tx_data >> 9 * side & 0x1ff);
        cluster.tx_ready = (cluster.tx_ready & other_wire) | (bytes_of(network.in_ready)[byte] >> bit & 1) << side;
        cluster.rx_valid = (cluster.rx_valid & other_wire) | (bytes_of(network.out_valid)[byte] >> bit & 1) << side;
        cluster.rx_data = (cluster.rx_data & other_packet) | get_packet(network.out_data, port) << 9 * side;
        ++port;
    }
}
