// A W25Q-series SPI flash, as an iCE40 leaves it after configuration: powered down.
// Like the other models here, it finds its pins' edges with the board's clock.
module flash_model #(
    parameter WAKE_CYCLES = 36  // tRES1, 3 us
) (
    input  wire        clk,
    input  wire        cs_n, sck, copi, hold_n,
    output reg         cipo = 1,
    // Programming: the bench writes each byte before the board reads it.
    input  wire        write,
    input  wire [17:0] write_address,
    input  wire [ 7:0] write_byte
);
  localparam [7:0] RELEASE_POWER_DOWN = 8'hAB, READ_DATA = 8'h03;

  reg [7:0] cleared[0:(1 << 18) - 1];  // Inverted, so that what was never written reads as erased.
  reg [31:0] taken = 0, clocks = 0, waking = 0;
  reg powered = 0, was_sck = 0, was_cs_n = 1;

  wire [31:0] given = clocks - 32;
  wire [23:0] address = taken[23:0] + given[26:3];
  wire [7:0] data = address >> 18 != 0 ? 8'hFF : ~cleared[address[17:0]];

  always @(posedge clk) begin
    if (write) cleared[write_address] <= ~write_byte;
    was_sck  <= sck;
    was_cs_n <= cs_n;
    if (cs_n) begin
      clocks <= 0;
      cipo   <= 1;
      if (!was_cs_n && clocks == 8 && taken[7:0] == RELEASE_POWER_DOWN) waking <= WAKE_CYCLES;
      else if (waking != 0) waking <= waking - 1;
      if (waking == 1) powered <= 1;
    end else if (hold_n) begin
      waking <= 0;  // Chip select must stay high until the flash is awake.
      if (sck && !was_sck) begin
        if (clocks < 32) taken <= {taken[30:0], copi};
        clocks <= clocks + 1;
      end
      if (!sck && was_sck && powered && clocks >= 32 && taken[31:24] == READ_DATA)
        cipo <= data[~given[2:0]];
    end
  end
endmodule
