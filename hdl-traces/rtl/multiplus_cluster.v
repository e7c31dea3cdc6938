// A cluster: its members, two buses, two interfaces and the DMA controller: docs/hardware/machine.md.
// Side 0 is the data bus and network, and side 1 the instruction bus and network.
module multiplus_cluster #(
    parameter CLUSTERS      = 2,
    parameter NODES         = 8,
    parameter IOS           = 2,
    parameter SYNC_STAGES   = 2,
    parameter RECEIVE_SLOTS = 11 * CLUSTERS,
    parameter RAM_BITS      = 13
) (
    input         clk,
    input         rst,
    input  [ 6:0] cluster,  // a port, so that every cluster is the same module
    input  [31:0] retry_wait,
    input  [31:0] watchdog,
    input  [31:0] timeout,
    input  [15:0] receive_slots,
    input         stall_when_full,
`ifdef MULTIPLUS_FAULTS
    /* verilator lint_off UNUSED */
    input [255:0] slowdowns,  // the wait states of each position's memory
    /* verilator lint_on UNUSED */
`endif
    output [ 1:0] tx_valid,
    output [17:0] tx_data,
    input  [ 1:0] tx_ready,
    input  [ 1:0] rx_valid,
    input  [17:0] rx_data,
    output [ 1:0] rx_ready
);
  `include "multiplus_bus.vh"

  genvar s, m;
  generate
    for (s = 0; s < 2; s = s + 1) begin : side
      // By module id or slave number. Those that are absent drive zeros and read nothing.
      /* verilator lint_off UNUSED */
      wire [15:0] request, grant, address_strobes, data_strobes, done_ack;
      wire [15:0] seen_request, seen_grant, seen_ack, seen_done, seen_done_ack;
      wire [9:0] selected, acks, seen_address_strobe, seen_data_strobe;
      wire [10:0] done;
      wire [32:0] done_statuses;
      /* verilator lint_on UNUSED */
      wire [63:0] ad, interface_ad, dma_ad;
      wire [2:0] status, interface_status, dma_status;

      assign request[14:11] = 0;
      assign address_strobes[14:11] = 0;
      assign data_strobes[14:11] = 0;
      assign done_ack[15:11] = 0;
      assign status = interface_status | dma_status;

      multiplus_bus #(.NODES(NODES), .SYNC_STAGES(SYNC_STAGES), .HAS_DMA(s == 0)) bus (
          .clk(clk), .rst(rst), .cluster(cluster),
          .request(request), .grant(grant), .address_strobe(|address_strobes), .data_strobe(|data_strobes),
          .ack(|acks), .selected(selected), .ad(ad), .done({5'd0, done}), .done_ack(done_ack),
          .seen_request(seen_request), .seen_grant(seen_grant), .seen_ack(seen_ack),
          .seen_done(seen_done), .seen_done_ack(seen_done_ack),
          .seen_address_strobe(seen_address_strobe), .seen_data_strobe(seen_data_strobe)
      );
      multiplus_arbiter arbiter (.clk(clk), .rst(rst), .request(seen_request), .grant(grant));
      multiplus_interface #(.CLUSTERS(CLUSTERS), .RECEIVE_SLOTS(RECEIVE_SLOTS)) ni (
          .clk(clk), .rst(rst), .retry_wait(retry_wait), .watchdog(watchdog), .timeout(timeout),
          .receive_slots(receive_slots), .stall_when_full(stall_when_full),
          .seen_address_strobe(seen_address_strobe[INTERFACE_SLAVE]),
          .seen_data_strobe(seen_data_strobe[INTERFACE_SLAVE]),
          .selected(selected[INTERFACE_SLAVE]), .ack(acks[INTERFACE_SLAVE]), .status(interface_status),
          .request(request[SERVER_MODULE]), .seen_grant(seen_grant[SERVER_MODULE]),
          .address_strobe(address_strobes[SERVER_MODULE]), .data_strobe(data_strobes[SERVER_MODULE]),
          .seen_ack(seen_ack[SERVER_MODULE]),
          .bus_ad(ad), .bus_status(status), .ad(interface_ad),
          .done(done), .done_statuses(done_statuses), .done_ack(seen_done_ack[10:0]),
          .tx_valid(tx_valid[s]), .tx_data(tx_data[9*s+:9]), .tx_ready(tx_ready[s]),
          .rx_valid(rx_valid[s]), .rx_data(rx_data[9*s+:9]), .rx_ready(rx_ready[s])
      );
    end

    for (m = 0; m < 10; m = m + 1) begin : member
      localparam [3:0] ID = m;
      /* verilator tracing_off */
      wire [1:0] request, address_strobe, data_strobe, done_ack;
      /* verilator lint_off UNUSED */
      wire [1:0] selected, ack;  // an I/O processor has no slave
      /* verilator lint_on UNUSED */
      wire [63:0] data_ad, instruction_ad;
      /* verilator tracing_on */

      if (m < NODES || m >= 8 && m < 8 + IOS) begin : fitted
        multiplus_member #(.HAS_MEMORY(m < 8), .SYNC_STAGES(SYNC_STAGES), .RAM_BITS(RAM_BITS)) unit (
            .clk(clk), .rst(rst), .cluster(cluster), .module_id(ID),
            .retry_wait(retry_wait), .watchdog(watchdog),
`ifdef MULTIPLUS_FAULTS
            .slowdown(slowdowns[32*(m%8)+:32]),
`else
            .slowdown(32'd0),
`endif
            .request(request), .address_strobe(address_strobe), .data_strobe(data_strobe),
            .done_ack(done_ack), .selected(selected), .ack(ack),
            .seen_grant({side[1].seen_grant[m], side[0].seen_grant[m]}),
            .seen_ack({side[1].seen_ack[m], side[0].seen_ack[m]}),
            .seen_done({side[1].seen_done[m], side[0].seen_done[m]}),
            .seen_address_strobe({side[1].seen_address_strobe[m], side[0].seen_address_strobe[m]}),
            .seen_data_strobe({side[1].seen_data_strobe[m], side[0].seen_data_strobe[m]}),
            .data_done_status(side[0].done_statuses[3*m+:3]),
            .instruction_done_status(side[1].done_statuses[3*m+:3]),
            .data_bus_ad(side[0].ad), .data_bus_status(side[0].status), .data_ad(data_ad),
            .instruction_bus_ad(side[1].ad), .instruction_bus_status(side[1].status),
            .instruction_ad(instruction_ad)
        );
      end else begin : absent
        assign {request, address_strobe, data_strobe, done_ack, selected, ack, data_ad, instruction_ad} = 0;
      end

      for (s = 0; s < 2; s = s + 1) begin : onto
        assign side[s].request[m] = request[s];
        assign side[s].address_strobes[m] = address_strobe[s];
        assign side[s].data_strobes[m] = data_strobe[s];
        assign side[s].done_ack[m] = done_ack[s];
        if (m < 8) begin : slave
          assign side[s].selected[m] = selected[s];
          assign side[s].acks[m] = ack[s];
        end
      end
    end
  endgenerate

  assign side[0].ad = side[0].interface_ad | side[0].dma_ad
      | member[0].data_ad | member[1].data_ad | member[2].data_ad | member[3].data_ad | member[4].data_ad
      | member[5].data_ad | member[6].data_ad | member[7].data_ad | member[8].data_ad | member[9].data_ad;
  assign side[1].ad = side[1].interface_ad | side[1].dma_ad
      | member[0].instruction_ad | member[1].instruction_ad | member[2].instruction_ad
      | member[3].instruction_ad | member[4].instruction_ad | member[5].instruction_ad
      | member[6].instruction_ad | member[7].instruction_ad | member[8].instruction_ad
      | member[9].instruction_ad;

  // The controller is no master of the data bus, and no slave of the instruction bus.
  assign side[0].request[DMA_MODULE] = 0;
  assign side[0].address_strobes[DMA_MODULE] = 0;
  assign side[0].data_strobes[DMA_MODULE] = 0;
  assign side[0].done_ack[DMA_MODULE] = 0;
  assign side[1].selected[DMA_SLAVE] = 0;
  assign side[1].acks[DMA_SLAVE] = 0;
  assign side[1].dma_status = OK;

  multiplus_dma dma (
      .clk(clk), .rst(rst), .cluster(cluster), .retry_wait(retry_wait), .watchdog(watchdog),
      .seen_address_strobe(side[0].seen_address_strobe[DMA_SLAVE]),
      .seen_data_strobe(side[0].seen_data_strobe[DMA_SLAVE]),
      .data_bus_ad(side[0].ad), .selected(side[0].selected[DMA_SLAVE]), .ack(side[0].acks[DMA_SLAVE]),
      .status(side[0].dma_status), .data_ad(side[0].dma_ad),
      .request(side[1].request[DMA_MODULE]), .seen_grant(side[1].seen_grant[DMA_MODULE]),
      .address_strobe(side[1].address_strobes[DMA_MODULE]), .data_strobe(side[1].data_strobes[DMA_MODULE]),
      .seen_ack(side[1].seen_ack[DMA_MODULE]),
      .instruction_bus_ad(side[1].ad), .instruction_bus_status(side[1].status),
      .instruction_ad(side[1].dma_ad),
      .seen_done(side[1].seen_done[DMA_MODULE]), .done_status(side[1].done_statuses[3*DMA_MODULE+:3]),
      .done_ack(side[1].done_ack[DMA_MODULE])
  );
endmodule
