// An I2S microphone on the left channel: 64 clocks a frame, the top bit first, one clock after WS
// falls. It says nothing for 2**18 clocks, and leaves the line floating outside its word.
module microphone_model #(
    parameter BITS  = 24,
    parameter EARLY = 0    // The SPH0645 changes its data after the rising edge, not the falling.
) (
    input  wire        clk,
    input  wire        sck, ws,
    output reg         sd = 0,
    input  wire [23:0] word,
    input  wire        word_valid,
    output wire        word_ready
);
  reg [31:0] clocks = 0, shifting = 0;
  reg [6:0] since_left = 0;
  reg was_sck = 0, was_ws = 1, floating = 0, framed = 1;

  wire rises = sck && !was_sck, falls = !sck && was_sck;
  wire begins = rises && was_ws && !ws;
  assign word_ready = begins && framed && clocks >= 1 << 18;
  wire [31:0] loaded = word_ready && word_valid ? {word, 8'h00} : 0;
  wire [31:0] coming = begins ? loaded : shifting;
  wire [ 6:0] sent = begins ? 0 : since_left + (EARLY ? 1 : 0);

  always @(posedge clk) begin
    was_sck  <= sck;
    floating <= !floating;
    if (rises) begin
      was_ws <= ws;
      clocks <= clocks + 1;
      since_left <= begins ? 0 : since_left + 1;
      if (begins && clocks != 0 && since_left != 63) framed <= 0;
    end
    if (begins) shifting <= loaded;
    if (EARLY ? rises : falls) begin
      sd <= sent < BITS ? coming[31] : sent >= 24 && floating;
      shifting <= coming << 1;
    end
  end
endmodule
