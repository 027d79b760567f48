"""Read and write users' tables: CSV, TSV and xlsx, as people save them."""
