"""Workbooks, read as their own programs show them and given back with cells added.

`sheets` reads the values of any format. `xlsx`, `ods` and `xls` each tell how their cells are
displayed, and the first two can write `Changes` into a file and leave the rest of it untouched.
"""
