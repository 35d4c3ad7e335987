"""The model: records and anchors, their bytes, ids, validation and redaction. No I/O."""
