"""What any files hold, and which tasks fit them.

`reading` turns the files into parts, which `columns`, `texts` and `timeline` describe for
`summary`. `proposals` picks the tasks that make sense, and `offers` asks each if it can be done.
"""
