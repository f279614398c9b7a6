"""The report: one offline page, and each of its tables and figures as a file."""
