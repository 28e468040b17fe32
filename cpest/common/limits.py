"""The sizes past which cpest refuses its input."""

from cpest.common.errors import InputError

FILE_BYTES = 200 * 2**20
WORKBOOK_BYTES = 500 * 2**20
ROWS = 2_000_000
COUNT = 1e12
VARIABLES = 1_000
CELLS = 50_000_000


def check(size: int, limit: int, what: str, unit: str) -> None:
    """Refuse a size past its limit: check(3000, VARIABLES, "The network has", "variables")."""
    if size > limit:
        shown = f"{size:,}" if size < 10**18 else f"about 10^{int(size.bit_length() * 0.30103)}"
        raise InputError(f"{what} {shown} {unit}; the limit is {limit:,}.")


def check_bytes(size: int, limit: int = FILE_BYTES, what: str = "The file has") -> None:
    """Refuse a size in bytes past its limit, which the message gives in MB."""
    if size > limit:
        raise InputError(f"{what} {size / 2**20:,.1f} MB; the limit is {limit // 2**20} MB.")
