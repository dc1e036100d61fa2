"""What the readers refuse, so that a wrong or hostile file cannot fill the memory."""

MAX_TEXT = 1_000_000
# As it stands in the file, where JSON may spend six characters on one.
MAX_RAW_RECORD = 8 * MAX_TEXT
MAX_DEPTH = 32

TOO_LONG = f"the record is too long; a text holds at most {MAX_TEXT:,} characters"
TOO_DEEP = f"the record is nested more than {MAX_DEPTH} levels deep"
