"""Text: chunks of lines, cells and values, and the policies that settle a layout."""
