"""Files on a disk or on S3, and the text, tables and pages in them."""
