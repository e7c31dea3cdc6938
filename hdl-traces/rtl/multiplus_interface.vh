// What the parts of an interface tell each other: docs/hardware/interface.md.

/* verilator lint_off UNUSED */
localparam SLOTS = 11;
localparam [1:0] NONE = 2'd0, OPEN = 2'd1, ACCEPT = 2'd2, COLLECT = 2'd3;
/* verilator lint_on UNUSED */
