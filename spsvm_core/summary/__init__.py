"""Every sentence about a result, written once for the pages, the command and the report."""
