"""Each kind of file or frame to cells."""
