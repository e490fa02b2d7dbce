"""The AXI interfaces as a manager sees them, with the signal names of the specification."""

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

ADDRESS_BITS = 8
DATA_BITS = 32
DATA_BYTES = DATA_BITS // 8
OKAY, SLVERR = 0b00, 0b10

AXI_LITE = wiring.Signature(
    {"awaddr": Out(ADDRESS_BITS), "awprot": Out(3), "awvalid": Out(1), "awready": In(1)}
    | {"wdata": Out(DATA_BITS), "wstrb": Out(DATA_BYTES), "wvalid": Out(1), "wready": In(1)}
    | {"bresp": In(2), "bvalid": In(1), "bready": Out(1)}
    | {"araddr": Out(ADDRESS_BITS), "arprot": Out(3), "arvalid": Out(1), "arready": In(1)}
    | {"rdata": In(DATA_BITS), "rresp": In(2), "rvalid": In(1), "rready": Out(1)}
)


def axi_stream(bits: int) -> wiring.Signature:
    """AXI4-Stream in packets."""
    return wiring.Signature(
        {"tdata": Out(bits), "tlast": Out(1), "tvalid": Out(1), "tready": In(1)}
    )
