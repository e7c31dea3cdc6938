// Replays recorded inputs into a fabric, or with CLUSTERS defined a machine, and dumps every signal.
//
// In the folder +stimulus=FOLDER, `inputs` has lines of four hex numbers: cycle, input, index, value.
// Each sets an input from that cycle on. The clock rises at time 2c + 2 to begin cycle c.
// The shape comes from macros, since Verilator's -G does not go with --hierarchical.
module cosim (
`ifdef VERILATOR
    input clk
`endif
);
`ifndef VERILATOR
  reg clk;
`endif
  localparam STAGES = `STAGES, PORTS = 1 << STAGES, LINKS = (STAGES + 1) * PORTS;
  // As in tests/cosim/src/stimulus.rs.
  localparam FINISH = 0, FLIP = 1, OFFER = 2, SINK = 3, SETTING = 4, SLOWDOWN = 5;

  /* verilator tracing_off */
  reg rst = 1;
  reg [63:0] cycle = 0, at, value;
  integer kind, index;
  integer file /* verilator public_flat */;  // or 5.006 makes it local to each process
  string folder;

`ifdef CLUSTERS
  reg [64*LINKS-1:0] flips = 0;
  reg [256*`CLUSTERS-1:0] slowdowns = 0;
  reg [159:0] settings = 0;

  /* verilator tracing_on */
  multiplus_machine #(
      .CLUSTERS(`CLUSTERS), .NODES(`NODES), .IOS(`IOS), .DEPTH(`DEPTH), .SYNC_STAGES(`SYNC_STAGES),
      .RECEIVE_SLOTS(`RECEIVE_SLOTS)
  ) dut (
      .clk(clk), .rst(rst), .flips(flips), .slowdowns(slowdowns),
      .retry_wait(settings[0+:32]), .watchdog(settings[32+:32]), .timeout(settings[64+:32]),
      .receive_slots(settings[96+:16]), .stall_when_full(settings[128])
  );
`else
  localparam WIRES = (STAGES > 8 ? STAGES : 8) + 1;
  reg [32*LINKS-1:0] flips = 0;
  reg [PORTS-1:0] in_valid = 0, out_ready = 0;
  reg [WIRES*PORTS-1:0] in_data = 0;

  /* verilator tracing_on */
  multiplus_fabric #(.PORTS(PORTS), .DEPTH(`DEPTH)) dut (
      .clk(clk), .rst(rst), .flips(flips),
      .in_valid(in_valid), .in_data(in_data), .in_ready(), .out_valid(), .out_data(), .out_ready(out_ready)
  );
`endif

  task read_line;
    if ($fscanf(file, "%h %h %h %h\n", at, kind, index, value) != 4) $fatal(1, "the stimulus has no end");
  endtask

  initial begin
    if (!$value$plusargs("stimulus=%s", folder)) $fatal(1, "give +stimulus=FOLDER");
    file = $fopen({folder, "/inputs"}, "r");
    read_line;
  end

  // Inputs change between rising edges, so blocking assignments cannot race with the design.
  // Reset lasts for one edge.
  always @(posedge clk) cycle <= cycle + 1;
  always @(negedge clk)
    if (cycle != 0) begin
      rst = 0;
      while (at == cycle - 1) begin
        case (kind)
          FLIP: flips[32*index+:32] = value[31:0];
`ifdef CLUSTERS
          SETTING: settings[32*index+:32] = value[31:0];
          SLOWDOWN: slowdowns[32*index+:32] = value[31:0];
`else
          OFFER: {in_valid[index], in_data[WIRES*index+:WIRES]} = value[WIRES:0];
          SINK: out_ready[index] = value[0];
`endif
          FINISH: $finish;
          default: $fatal(1, "input %0d is not one of this design's", kind);
        endcase
        if (kind == FINISH) at = ~64'd0;
        else read_line;
      end
    end

`ifndef VERILATOR
  initial begin
    $dumpfile("/dev/./stdout");  // Icarus adds .vcd to a name that has no dot
    $dumpvars(0, dut);
    #2 forever begin
      clk = 1;
      #1 clk = 0;
      #1;
    end
  end
`endif
endmodule
