// An inverted n-cube of switches: docs/hardware/switch.md.
// Port p is bit p of each valid and ready, and bits [WIRES*p +: WIRES] of each data.
module multiplus_fabric #(
    parameter PORTS  = 8,  // a power of two, from 2
    parameter DEPTH  = 16,
    // These follow from PORTS.
    parameter STAGES = $clog2(PORTS),
    parameter WIRES  = (STAGES > 8 ? STAGES : 8) + 1
) (
    input                    clk,
    input                    rst,
`ifdef MULTIPLUS_FAULTS
    // The wires to invert: {ready, valid, data} in 32 bits for each link, by level and then line.
    /* verilator lint_off UNUSED */
    input [32*(STAGES+1)*PORTS-1:0] flips,
    /* verilator lint_on UNUSED */
`endif
    input  [      PORTS-1:0] in_valid,
    input  [WIRES*PORTS-1:0] in_data,
    output [      PORTS-1:0] in_ready,
    output [      PORTS-1:0] out_valid,
    output [WIRES*PORTS-1:0] out_data,
    input  [      PORTS-1:0] out_ready
);
  genvar l, p, s, i;
  generate
    for (l = 0; l <= STAGES; l = l + 1) begin : level
      for (p = 0; p < PORTS; p = p + 1) begin : line
        // The sender's end and the receiver's.
        /* verilator tracing_off */
        wire tx_valid, tx_ready, rx_valid, rx_ready;
        wire [WIRES-1:0] tx_data, rx_data;
        /* verilator tracing_on */
`ifdef MULTIPLUS_FAULTS
        assign rx_data  = tx_data ^ flips[32*(PORTS*l+p)+:WIRES];
        assign rx_valid = tx_valid ^ flips[32*(PORTS*l+p)+WIRES];
        assign tx_ready = rx_ready ^ flips[32*(PORTS*l+p)+WIRES+1];
`else
        assign rx_data  = tx_data;
        assign rx_valid = tx_valid;
        assign tx_ready = rx_ready;
`endif
      end
    end

    for (p = 0; p < PORTS; p = p + 1) begin : port
      assign level[0].line[p].tx_valid = in_valid[p];
      assign level[0].line[p].tx_data = in_data[WIRES*p+:WIRES];
      assign in_ready[p] = level[0].line[p].tx_ready;
      assign out_valid[p] = level[STAGES].line[p].rx_valid;
      assign out_data[WIRES*p+:WIRES] = level[STAGES].line[p].rx_data;
      assign level[STAGES].line[p].rx_ready = out_ready[p];
    end

    for (s = 0; s < STAGES; s = s + 1) begin : stage
      for (i = 0; i < PORTS / 2; i = i + 1) begin : switch
        // The two lines whose labels, without bit s, are i.
        localparam A = (i >> s << s + 1) + i % (1 << s), B = A + (1 << s);
        multiplus_switch #(.WIDTH(WIRES - 1), .DEPTH(DEPTH)) unit (
            .clk(clk), .rst(rst),
            .in_0_valid (level[s].line[A].rx_valid),
            .in_0_data  (level[s].line[A].rx_data),
            .in_0_ready (level[s].line[A].rx_ready),
            .in_1_valid (level[s].line[B].rx_valid),
            .in_1_data  (level[s].line[B].rx_data),
            .in_1_ready (level[s].line[B].rx_ready),
            .out_0_valid(level[s+1].line[A].tx_valid),
            .out_0_data (level[s+1].line[A].tx_data),
            .out_0_ready(level[s+1].line[A].tx_ready),
            .out_1_valid(level[s+1].line[B].tx_valid),
            .out_1_data (level[s+1].line[B].tx_data),
            .out_1_ready(level[s+1].line[B].tx_ready)
        );
      end
    end
  endgenerate
endmodule
