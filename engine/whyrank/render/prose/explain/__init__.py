"""The plan of an explanation: from what can be said of each part, to sentences and paragraphs."""
