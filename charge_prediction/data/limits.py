"""What the readers refuse, so that a wrong or hostile file cannot fill the memory."""

MAX_TEXT = 1_000_000
# As it stands in the file, where JSON may spend six characters on one.
MAX_RAW_RECORD = 8 * MAX_TEXT
MAX_DEPTH = 32
# Real text packs to a third or a tenth of its size.
MAX_PACKING = 100
ALWAYS_UNPACKED = 4 << 20
# A workbook is read whole, and a sheet as a full rectangle.
MAX_WORKBOOK = 1 << 30
MAX_CELLS = 50_000_000

TOO_LONG = f"the record is too long; a text holds at most {MAX_TEXT:,} characters"
TOO_DEEP = f"the record is nested more than {MAX_DEPTH} levels deep"
TOO_PACKED = f"the file unpacks to over {MAX_PACKING} times its size; if it is sound, save it uncompressed"


def too_packed(packed: int, unpacked: int) -> bool:
    return unpacked > max(ALWAYS_UNPACKED, MAX_PACKING * packed)
