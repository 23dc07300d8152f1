"""Files as operators have them, read into one table.

archives -> delimited or workbooks -> a sheet of cells -> tables -> files, which joins them.
"""
