"""Writing records: journal entries, debriefs, confirmations, holds and tombstones."""
